import { unkeptRows } from '../datagen/mix';
import { type Yield, yieldOf } from '../datagen/yield';
import type { ReadSummary } from '../read/read.summary';
import type { Interval } from '../statistics/intervals';
import { type Catalogue, judgedSet } from './evidence';
import { DEFAULT_BAND, laddersOf, type NamedLadder, type Selection } from './ladder';
import { allVerdicts, type CellVerdict } from './verdict';

export interface Change<Value> {
  before: Value;
  after: Value;
}

export interface StaleMix {
  study: string;
  cell: string;
  sha256: string;
  /** The candidates in it that would not be kept. */
  rows: { read: string; item: string }[];
}

/** What rests on some reads and would change with them. */
export interface Impact {
  yields: (Change<Yield> & { read: string })[];
  selections: (Change<Selection | null> & { run: string; context: string | null })[];
  verdicts: (Change<CellVerdict> & { study: string; cell: string })[];
  mixes: StaleMix[];
}

/** Mixes that hold rows which one of `reads`, as the catalogue has it, does not keep. */
export async function staleMixes(catalogue: Catalogue, reads: { has(id: string): boolean }): Promise<StaleMix[]> {
  const stale: StaleMix[] = [];
  for (const summary of catalogue.studies.values()) {
    if (summary.mixes.length === 0) continue;
    for (const { study, cell, sha256, rows } of (await catalogue.studyState(summary.id)).mixes) {
      const unkept: StaleMix['rows'] = [];
      for (const read of new Set(rows.map((row) => row.read))) {
        if (reads.has(read)) unkept.push(...unkeptRows(rows, await judgedSet(catalogue, read)));
      }
      if (unkept.length > 0) stale.push({ study, cell, sha256, rows: unkept });
    }
  }
  return stale;
}

/** `datagen` are those of the changed reads that judge candidates. */
export async function impactOf(
  before: Catalogue,
  after: Catalogue,
  changed: ReadSummary[],
  datagen: string[],
): Promise<Impact> {
  const [was, is] = [await allVerdicts(before), await allVerdicts(after)];
  const cells = was.flatMap(({ study, band, cells }, index) =>
    cells.map((cell, position) => ({ study, band, cell: cell.cell, before: cell, after: is[index]!.cells[position]! })),
  );

  // A plan's floor and panel come first.
  const yields = new Map(
    cells.flatMap(({ before, after }) =>
      before.yield ? [[before.yield.read, { before: before.yield, after: after.yield! }]] : [],
    ),
  );
  for (const read of datagen.filter((id) => !yields.has(id))) {
    const under = async (catalogue: Catalogue): Promise<Yield> =>
      yieldOf({ positives: await judgedSet(catalogue, read) });
    yields.set(read, { before: await under(before), after: await under(after) });
  }
  const bands = new Map(cells.flatMap(({ band, before }) => before.arms.map(({ run }) => [run, band])));

  const ruling = ({ label, status, qualifiers }: CellVerdict): string => JSON.stringify([label, status, qualifiers]);
  const outcome = ({ kept, keptWithTopUp, trainable }: Yield): string =>
    JSON.stringify([kept, keptWithTopUp, trainable]);
  return {
    yields: [...yields]
      .map(([read, change]) => ({ read, ...change }))
      .filter((each) => outcome(each.before) !== outcome(each.after)),
    selections: changedSelections(before, after, changed, bands),
    verdicts: cells.filter((each) => ruling(each.before) !== ruling(each.after)).map(({ band, ...change }) => change),
    mixes: await staleMixes(after, new Set(changed.map(({ id }) => id))),
  };
}

function changedSelections(
  before: Catalogue,
  after: Catalogue,
  changed: ReadSummary[],
  bands: Map<string, Interval>,
): Impact['selections'] {
  const rungsByRun = new Map(
    changed.flatMap(({ subject }) => (subject?.tier === 1 && subject.run ? [[subject.run, [] as string[]]] : [])),
  );
  if (rungsByRun.size === 0) return [];
  for (const { id, subject } of before.reads.values()) rungsByRun.get(subject?.run as string)?.push(id);
  return [...rungsByRun].flatMap(([run, ids]) => {
    const ladders = ({ reads, runs }: Catalogue): NamedLadder[] =>
      laddersOf(
        ids.map((id) => reads.get(id)!),
        runs.get(run),
        bands.get(run) ?? DEFAULT_BAND,
      );
    const now = ladders(after);
    return ladders(before)
      .map(({ context, selection }, index) => ({ run, context, before: selection, after: now[index]!.selection }))
      .filter((each) => each.before?.step !== each.after?.step || each.before?.inBand !== each.after?.inBand);
  });
}
