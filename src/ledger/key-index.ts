/**
 * Finds the events of a stream that may have a given natural key, in about twelve bytes an event.
 * It holds only a checksum of each key, so a hit must be confirmed against the log.
 */
export interface KeyIndex {
  size: number;
  /** By revision, from 1. */
  checksums: Int32Array;
  /** Revisions, placed by checksum with linear probing; 0 is free. Twice as long as `checksums`. */
  table: Int32Array;
}

export const emptyIndex = (capacity = 8): KeyIndex => ({
  size: 0,
  checksums: new Int32Array(capacity),
  table: new Int32Array(2 * capacity),
});

/** Indexes the stream's next event. */
export function addKey(index: KeyIndex, checksum: number): void {
  if (index.size + 1 === index.checksums.length) {
    const earlier = index.checksums.subarray(1);
    Object.assign(index, emptyIndex(2 * index.checksums.length));
    for (const each of earlier) addKey(index, each);
  }
  const { table } = index;
  let place = checksum & (table.length - 1);
  while (table[place] !== 0) place = (place + 1) & (table.length - 1);
  table[place] = ++index.size;
  index.checksums[index.size] = checksum;
}

export function revisionsWith({ table, checksums }: KeyIndex, checksum: number): number[] | undefined {
  let revisions: number[] | undefined;
  for (let place = checksum & (table.length - 1); table[place] !== 0; place = (place + 1) & (table.length - 1)) {
    if (checksums[table[place]!] === checksum) (revisions ??= []).push(table[place]!);
  }
  return revisions;
}
