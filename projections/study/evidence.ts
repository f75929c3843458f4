import { LedgerError } from '../../events/errors';
import type { InstrumentSpec, Plan } from '../../events/plan';
import type { JudgedSet } from '../datagen/fates';
import { command } from '../finding';
import { refOf } from '../lineage/ref';
import type { ReadSummary } from '../read/read.summary';
import type { RunSummary } from '../run/run.summary';
import type { SetSummary } from '../set/set.summary';
import {
  byId,
  type Catalogue,
  judgedSet,
  knownRunsOf,
  mixesNamed,
  notFound,
  runUnderRule,
  summaries,
} from './catalogue';
import { basesOfPlan, basesUnder, namesOfRead } from './mentions';
import { currentPlan, readsOfPlan, runsOfPlan } from './plan-rules';
import type { StudyState } from './study.fold';
import type { MixSummary, StudySummary } from './study.summary';

/** All that a study's verdicts are computed from. */
export interface Evidence {
  study: StudyState;
  summary: StudySummary;
  /** The reads that the plan names, those of base models under its rubrics, and those of runs in any version of it. */
  reads: Map<string, ReadSummary>;
  runs: Map<string, RunSummary>;
  /** By hash, those that its runs trained on, from any study. */
  mixes: Map<string, MixSummary>;
  /** The runs of the plan that the ledger has not heard of, and if there are any, those that it has. */
  unknownRuns: Set<string>;
  knownRuns: string[];
  /** By id, the sets behind Tier-2 reads and those that the plan names. */
  sets: Map<string, SetSummary>;
  /** By id, the reads whose single items matter: those of datagen, and those of a set with intruded completions. */
  judged: Map<string, JudgedSet>;
}

export const noPlan = (study: string): LedgerError =>
  new LedgerError('not_found', `Study ${study} has no plan. Register one: ${command`plan FILE`}`);

/** `asked` is an instrument in place of the plan's. */
export async function gatherEvidence(catalogue: Catalogue, id: string, asked?: InstrumentSpec): Promise<Evidence> {
  const study = (await catalogue.state('study', id)) ?? notFound(catalogue, 'study', id);
  const plan = currentPlan(study);
  if (!plan) throw noPlan(id);
  const reads = await readsOf(catalogue, study, asked);

  const [planRuns, named] = [new Set(runsOfPlan(plan)), new Set(readsOfPlan(plan))];
  const decisive = reads.filter(
    ({ id, subject }) => named.has(id) || (subject?.tier === 2 && planRuns.has(subject.run!)),
  );
  const sets = byId(await summaries(catalogue, 'set', new Set(decisive.flatMap(({ set }) => set ?? []))));
  const ofDatagen = new Set(
    Object.values(plan.cells).flatMap(({ datagen }) => [datagen?.positives, datagen?.negatives]),
  );
  const judged = new Map<string, JudgedSet>();
  for (const { id, set } of reads) {
    if (ofDatagen.has(id) || sets.get(set!)?.intruded) judged.set(id, await judgedSet(catalogue, id));
  }

  const runs = new Map<string, RunSummary>();
  for (const run of await summaries(catalogue, 'run', planRuns))
    runs.set(run.id, await runUnderRule(catalogue, run, plan.divergence));
  const sampled = new Set(reads.map(({ subject }) => subject?.run));
  const unknownRuns = new Set([...planRuns].filter((run) => !runs.has(run) && !sampled.has(run)));

  return {
    study,
    summary: (await catalogue.summary('study', id))!,
    reads: byId(reads),
    runs,
    mixes: await mixesNamed(
      catalogue,
      [...runs.values()].flatMap(({ mixes }) => mixes),
    ),
    unknownRuns,
    knownRuns: unknownRuns.size > 0 ? await knownRunsOf(catalogue, await summaries(catalogue, 'read')) : [],
    sets,
    judged,
  };
}

async function readsOf(catalogue: Catalogue, study: StudyState, asked?: InstrumentSpec): Promise<ReadSummary[]> {
  const plan = currentPlan(study)!;
  const named = readsOfPlan(plan);
  const runs = new Set(study.plans.flatMap((version) => runsOfPlan(version.plan as Plan)));
  const names = new Set([...[...runs].map((run) => refOf('run', run)), ...basesOfPlan(plan)]);
  if (asked?.rubric !== undefined) names.add(basesUnder(asked.rubric));
  const ids = new Set([...named, ...catalogue.idsMentioning('read', [...names])]);
  for (const read of named) names.add(refOf('read', read));
  const found = await summaries(catalogue, 'read', [...ids].sort());
  return found.filter((read) => namesOfRead(read).some((name) => names.has(name)));
}
