import type { Plan } from '../../events/plan';
import type { JudgedSet } from '../datagen/fates';
import type { JudgedItems } from '../read/judged-items';
import type { ReadSummary } from '../read/read.summary';
import { divergedAt, standingSteps } from '../run/curve';
import type { RunState } from '../run/run.fold';
import type { RunSummary } from '../run/run.summary';
import type { SetState } from '../set/set.fold';
import { currentPlan, readsOfPlan, runsOfPlan } from './plan-rules';
import type { StudyState } from './study.fold';
import type { MixSummary, StudySummary } from './study.summary';

/** Summaries of a whole ledger, or of a bundle, and the way to the little that they leave out. */
export interface Catalogue {
  reads: Map<string, ReadSummary>;
  runs: Map<string, RunSummary>;
  studies: Map<string, StudySummary>;
  items(read: string): JudgedItems;
  /** Undefined where the set has no event. */
  setState(id: string): Promise<SetState | undefined>;
  runState(id: string): Promise<RunState>;
  studyState(id: string): Promise<StudyState>;
}

/** All that a study's verdicts are computed from. */
export interface Evidence {
  study: StudyState;
  summary: StudySummary;
  /** Every read that could fit the plan: those of its runs, those of base models, and those that it names. */
  reads: Map<string, ReadSummary>;
  runs: Map<string, RunSummary>;
  /** By hash, of any study. */
  mixes: Map<string, MixSummary>;
  /** The runs that the ledger has heard of, for suggestions. */
  knownRuns: string[];
  /** By id, the sets behind Tier-2 and datagen reads. */
  sets: Map<string, SetState>;
  items(read: string): JudgedItems;
}

export const mixesOf = (studies: Iterable<StudySummary>): Map<string, MixSummary> =>
  new Map([...studies].flatMap(({ mixes }) => mixes.map((mix) => [mix.sha256, mix])));

export const knownRunsOf = ({ reads, runs }: Catalogue): string[] => [
  ...new Set([...runs.keys(), ...[...reads.values()].flatMap(({ subject }) => subject?.run ?? [])]),
];

export async function judgedSet(catalogue: Catalogue, read: string): Promise<JudgedSet> {
  const items = catalogue.items(read);
  return { read: items, set: items.view.set === null ? undefined : await catalogue.setState(items.view.set) };
}

/** A run's summary holds the default rule of divergence, and a plan may have its own. */
export async function runUnderPlan(catalogue: Catalogue, run: RunSummary, plan?: Plan): Promise<RunSummary> {
  if (!plan?.divergence) return run;
  const state = await catalogue.runState(run.id);
  const step = divergedAt(state, standingSteps(state), plan.divergence);
  return { ...run, divergedAt: step, diverged: step !== null };
}

/** Of every study that has one. */
export async function currentPlans(catalogue: Catalogue): Promise<Plan[]> {
  const studies = await Promise.all([...catalogue.studies.keys()].map(catalogue.studyState));
  return studies.flatMap((study) => currentPlan(study) ?? []);
}

export const planOfRun = (plans: Plan[], run: string): Plan | undefined =>
  plans.find((plan) => runsOfPlan(plan).includes(run));

/** Needs a study that has a plan. */
export async function gatherEvidence(catalogue: Catalogue, id: string): Promise<Evidence> {
  const study = await catalogue.studyState(id);
  const plan = currentPlan(study)!;
  const planRuns = new Set(runsOfPlan(plan));
  const named = new Set(readsOfPlan(plan));
  const isOfPlanRun = ({ subject }: ReadSummary): boolean => subject?.run !== undefined && planRuns.has(subject.run);
  const isBase = ({ subject }: ReadSummary): boolean => subject?.model !== undefined && subject.run === undefined;
  const reads = [...catalogue.reads.values()].filter((read) => isOfPlanRun(read) || isBase(read) || named.has(read.id));

  const sets = new Map<string, SetState>();
  for (const read of reads) {
    if (read.set === null || sets.has(read.set)) continue;
    const state =
      (named.has(read.id) || (isOfPlanRun(read) && read.subject?.tier === 2)) && (await catalogue.setState(read.set));
    if (state) sets.set(read.set, state);
  }

  const runs = new Map<string, RunSummary>();
  for (const run of [...planRuns].flatMap((name) => catalogue.runs.get(name) ?? []))
    runs.set(run.id, await runUnderPlan(catalogue, run, plan));
  return {
    study,
    summary: catalogue.studies.get(id)!,
    reads: new Map(reads.map((read) => [read.id, read])),
    runs,
    mixes: mixesOf(catalogue.studies.values()),
    knownRuns: knownRunsOf(catalogue),
    sets,
    items: catalogue.items,
  };
}
