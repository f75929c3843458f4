import { IsArray } from 'class-validator';
import { AnyObject, field, Flag, Name, PATTERNS, Sha256, Whole } from '../../events/fields';
import { StreamHead } from '../../events/seal.events';
import { treeOf } from './manifest';
import { inclusionPath } from './merkle';

export const BUNDLE_FORMAT = 1;

/** The first line of a bundle. */
export class BundleHeader {
  @Whole('The version of the format.', 1) bundle!: number;
  @Name('What the bundle proves: read/ID or study/ID.') of!: string;
  @Sha256('The root of the seal.') seal!: string;
  @Whole('How many streams the seal lists.', 1) size!: number;
  @AnyObject('The figures, which the verifier computes again.') claim!: object;
}

/** An entry of the seal's manifest, with its inclusion proof. */
export class BundleEntry extends StreamHead {
  @Whole('Its place in the manifest, from 0.') index!: number;
  @field('The hashes that lead from it to the root.', [IsArray()], {
    type: 'array',
    items: { type: 'string', pattern: PATTERNS.sha256.source },
  })
  path!: string[];
  @Flag("Whether the stream's events follow, one a line. If not, it shows that a neighbour is absent.")
  events!: boolean;
}

/** The entries for some streams. One that the seal lacks is shown to be absent by the two on either side of it. */
export function entriesFor(manifest: StreamHead[], streams: Set<string>): BundleEntry[] {
  const sealed = new Set(manifest.map(({ stream }) => stream));
  const neighbours = new Set(
    [...streams]
      .filter((stream) => !sealed.has(stream))
      .flatMap((absent) => {
        const before = manifest.findLastIndex(({ stream }) => stream < absent);
        return [before, before + 1];
      }),
  );
  const tree = treeOf(manifest);
  return manifest.flatMap(({ stream, revision, hash }, index) => {
    const events = streams.has(stream);
    if (!events && !neighbours.has(index)) return [];
    return { stream, revision, hash, index, path: inclusionPath(tree, index), events };
  });
}

/** Whether some proven entries, in order, leave no room in the manifest for a stream. */
export function provesAbsent(entries: BundleEntry[], size: number, absent: string): boolean {
  const before = entries.findLast(({ stream }) => stream < absent)?.index ?? -1;
  const after = entries.find(({ stream }) => stream > absent)?.index ?? size;
  return after === before + 1;
}
