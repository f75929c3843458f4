import { sha256 } from '../../events/json';

// RFC 6962. Leaves and nodes have different prefixes, so that neither can pass for the other.
export const leafHash = (data: Uint8Array): string => sha256(Buffer.concat([Buffer.of(0), data]));

const nodeHash = (left: string, right: string): string => sha256(Buffer.from(`01${left}${right}`, 'hex'));

/** A tree's hashes, from the leaves up. A node with no sibling moves up unchanged. */
export type MerkleTree = string[][];

export function merkleTree(leaves: string[]): MerkleTree {
  const levels = [leaves];
  for (let level = leaves; level.length > 1; levels.push(level)) {
    level = level.flatMap((left, index, all) => {
      const right = all[index + 1];
      return index % 2 === 1 ? [] : right === undefined ? left : nodeHash(left, right);
    });
  }
  return levels;
}

export const rootOf = (tree: MerkleTree): string => tree.at(-1)![0] ?? sha256('');

/** The siblings on the way from a leaf to the root. */
export const inclusionPath = (tree: MerkleTree, index: number): string[] =>
  tree.flatMap((level, height) => level[(index >> height) ^ 1] ?? []);

/** The root that a path leads to. Undefined if it is not a path from that place in a tree of that size. */
export function rootFromPath(leaf: string, index: number, size: number, path: string[]): string | undefined {
  if (index >= size) return undefined;
  let hash = leaf;
  let used = 0;
  for (let node = index, last = size - 1; last > 0; node >>= 1, last >>= 1) {
    if (node % 2 === 0 && node === last) continue;
    const sibling = path[used++];
    if (sibling === undefined) return undefined;
    hash = node % 2 === 0 ? nodeHash(hash, sibling) : nodeHash(sibling, hash);
  }
  return used === path.length ? hash : undefined;
}
