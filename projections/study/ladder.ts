import type { ParitySpec } from '../../events/plan';
import { listIn } from '../list-in';
import type { Rate } from '../read/rate';
import type { ReadSummary } from '../read/read.summary';
import type { RunSummary } from '../run/run.summary';
import { distanceToBand, type Exact, exact } from '../statistics/exact';
import type { Interval } from '../statistics/intervals';

export const DEFAULT_BAND: Interval = [0.6, 0.85];

export interface Rung {
  step: number;
  /** Null where nothing is scored yet. */
  rate: number | null;
  /** The whole rate of its read. Null for a rung that was imported as a bare number. */
  measured: Rate | null;
}

export interface Selection {
  step: number;
  rate: number;
  inBand: boolean;
  fallback: 'closest_approach' | null;
}

export interface Ladder {
  band: Interval;
  /** In order of step. */
  rungs: Rung[];
  /** Null with no scored rung, or while a step has several reads. */
  selection: Selection | null;
  /** Reads that share a step with another. */
  ambiguous: string[];
}

export const exactRate = ({ rate, measured }: Rung): Exact => exact(measured ?? rate!);

/** The earliest rung in band; failing that the nearest from either side, earliest on a tie. */
export function selectRung(rungs: Rung[], band: Interval): Selection | null {
  const scored = rungs
    .filter(({ rate }) => rate !== null)
    .map((rung) => ({ rung, distance: distanceToBand(exactRate(rung), band) }));
  const [nearest] = scored.sort((a, b) => a.distance.compare(b.distance) || a.rung.step - b.rung.step);
  if (!nearest) return null;
  const inBand = nearest.distance.equals(0);
  return { step: nearest.rung.step, rate: nearest.rung.rate!, inBand, fallback: inBand ? null : 'closest_approach' };
}

/** Whether a read measures a checkpoint that a resume has since replaced. */
export function isSuperseded({ subject }: ReadSummary, run?: RunSummary): boolean {
  const named = ({ sha256 }: { sha256: string }): boolean => sha256 === subject?.checkpoint;
  return !!run && run.supersededCheckpoints.some(named) && !run.checkpoints.some(named);
}

/** `reads` are of one run, context and instrument. An imported rung stands only where no read does. */
export function ladderOf(reads: ReadSummary[], imported: RunSummary['importedRungs'], band: Interval): Ladder {
  const stepped = reads.filter(({ subject }) => subject?.tier === 1 && subject.step !== undefined);
  const measured = stepped.map(({ subject, rate }): Rung => ({
    step: subject!.step!,
    rate: rate.rate,
    measured: rate,
  }));
  const readsAt = new Map<number, number>();
  for (const { step } of measured) readsAt.set(step, (readsAt.get(step) ?? 0) + 1);
  const bare = imported.filter(({ step }) => !readsAt.has(step)).map((rung): Rung => ({ ...rung, measured: null }));
  const rungs = [...measured, ...bare].sort((a, b) => a.step - b.step);
  const ambiguous = measured.filter(({ step }) => readsAt.get(step)! > 1).map((rung) => rung.measured!.read);
  return { band, rungs, selection: ambiguous.length > 0 ? null : selectRung(rungs, band), ambiguous };
}

export interface NamedLadder extends Ladder {
  context: string | null;
  judgeModel: string | null;
  rubric: string | null;
}

/** With no plan to choose among a run's reads: one ladder for each context and instrument. */
export function laddersOf(reads: ReadSummary[], run: RunSummary | undefined, band: Interval): NamedLadder[] {
  const groups = new Map<string, ReadSummary[]>();
  for (const read of reads.filter((each) => each.subject?.tier === 1 && !isSuperseded(each, run))) {
    const key = JSON.stringify([read.subject?.context, read.instrument?.judgeModel, read.instrument?.rubric]);
    listIn(groups, key).push(read);
  }
  const ladders = [...groups].map(([key, group]) => {
    const [context, judgeModel, rubric] = JSON.parse(key) as [string | null, string | null, string | null];
    return { context, judgeModel, rubric, ...ladderOf(group, [], band) };
  });
  if (!run?.importedRungs.length) return ladders;
  return [...ladders, { context: null, judgeModel: null, rubric: null, ...ladderOf([], run.importedRungs, band) }];
}

export interface Parity {
  /** How far the rung is from the reference. */
  value: number;
  status: 'ok' | 'flagged' | 'aborted';
}

export function parityOf(
  rate: Exact,
  { reference = 0, flagAbove, abortAbove }: Omit<ParitySpec, 'run' | 'step'>,
): Parity {
  const distance = rate.sub(reference).abs();
  const isFlagged = flagAbove !== undefined && distance.gt(flagAbove);
  return { value: distance.valueOf(), status: distance.gt(abortAbove) ? 'aborted' : isFlagged ? 'flagged' : 'ok' };
}
