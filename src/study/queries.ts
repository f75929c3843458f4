import { LedgerError } from '../../events/errors';
import { suggestion } from '../../events/nearest';
import type { InstrumentSpec } from '../../events/plan';
import { command, type Finding } from '../../projections/finding';
import { lineageGraph } from '../../projections/lineage/graph';
import { type Lineage, resolveRef, walkLineage } from '../../projections/lineage/walk';
import { findingsOfRun } from '../../projections/run/run.findings';
import { type RunSummary, summariseRun } from '../../projections/run/run.summary';
import type { Interval } from '../../projections/statistics/intervals';
import { datagenReads, diagnose, type Diagnosis } from '../../projections/study/doctor';
import {
  currentPlans,
  gatherEvidence,
  knownRunsOf,
  mixesOf,
  planOfRun,
  runUnderPlan,
} from '../../projections/study/evidence';
import { type Impact, impactOf } from '../../projections/study/impact';
import { DEFAULT_BAND, laddersOf, type NamedLadder } from '../../projections/study/ladder';
import { BAND_RULE, isBand } from '../../projections/study/plan-rules';
import { type StudyVerdict, verdictOf } from '../../projections/study/verdict';
import type { Ledger } from '../ledger/ledger';
import type { ReadReplay } from '../ledger/replay';
import { catalogueOf } from './catalogue';

export interface VerdictRequest {
  /** In place of the plan's instrument. The rubric is a hash, or its first digits. */
  instrument?: InstrumentSpec;
  cell?: string;
}

export async function studyVerdict(
  ledger: Ledger,
  study: string,
  { instrument, cell }: VerdictRequest = {},
): Promise<StudyVerdict> {
  if ((await ledger.view('study', study)).planVersion === 0) {
    throw new LedgerError('not_found', `Study ${study} has no plan. Register one: ${command`plan FILE`}`);
  }
  const isGiven = Object.values(instrument ?? {}).some((value) => value !== undefined);
  const verdict = verdictOf(await gatherEvidence(await catalogueOf(ledger), study), isGiven ? instrument : undefined);
  if (cell === undefined) return verdict;
  const cells = verdict.cells.filter((each) => each.cell === cell);
  if (cells.length > 0) return { ...verdict, cells };
  const names = verdict.cells.map((each) => each.cell);
  throw new LedgerError('not_found', `Study ${study} has no cell "${cell}".${suggestion(cell, names)}`);
}

/** A run, under the plan that names it. One that sent no event still has a ladder, if reads name it as their subject. */
export async function runOf(ledger: Ledger, id: string): Promise<RunSummary> {
  const catalogue = await catalogueOf(ledger);
  const run = ledger.readModels.view('run', id);
  if (run) return runUnderPlan(catalogue, run, planOfRun(await currentPlans(catalogue), id));
  return knownRunsOf(catalogue).includes(id) ? summariseRun(await catalogue.runState(id)) : ledger.missing('run', id);
}

/** With no `band`, that of the plan which names the run, or else the default. */
export async function laddersOfRun(ledger: Ledger, run: RunSummary, band?: Interval): Promise<NamedLadder[]> {
  if (band && !isBand(band)) throw new LedgerError('usage', BAND_RULE);
  const catalogue = await catalogueOf(ledger);
  band ??= planOfRun(await currentPlans(catalogue), run.id)?.band;
  return laddersOf(
    [...catalogue.reads.values()].filter(({ subject }) => subject?.run === run.id),
    run,
    band ?? DEFAULT_BAND,
  );
}

export const runFindings = async (ledger: Ledger, run: RunSummary): Promise<Finding[]> =>
  findingsOfRun(run, mixesOf(await ledger.views('study')));

export async function lineageOf(ledger: Ledger, ref: string, depth?: number): Promise<Lineage> {
  const catalogue = await catalogueOf(ledger);
  const graph = await lineageGraph(catalogue, ledger.readModels.views('set'));
  return walkLineage(graph, await resolveRef(graph, catalogue, ref), depth);
}

export const doctor = async (ledger: Ledger): Promise<Diagnosis[]> =>
  diagnose(await catalogueOf(ledger), ledger.readModels.views('set'));

/** The yields, rung selections, verdicts and mixes that a replay would change. */
export async function replayImpact(ledger: Ledger, replays: ReadReplay[]): Promise<Impact> {
  const replayed = new Map(replays.map(({ read, replayed }) => [read, replayed]));
  const [before, after] = [await catalogueOf(ledger), await catalogueOf(ledger, replayed)];
  const views = replays.map((replay) => replay.replayed.view);
  return impactOf(before, after, views, datagenReads(views, before.studies.values(), ledger.readModels.views('set')));
}
