import { suggestion } from '../../events/nearest';
import type { InstrumentSpec, Plan } from '../../events/plan';
import { blocking, command, type Finding, warning } from '../finding';
import { type Difference, differenceOf, instrumentDifferences } from '../read/compare';
import type { Rate } from '../read/rate';
import type { ReadSummary } from '../read/read.summary';
import type { Margin } from '../run/margin';
import { exact, isInBand } from '../statistics/exact';
import { type Intrusion, intrusionOf } from '../text/intrusion-rates';
import { about, type Concern } from './concern';
import type { Evidence } from './evidence';
import { DEFAULT_BAND, type Ladder, ladderOf } from './ladder';
import { type Leakage, leakageOf } from './leakage';
import type { ReadFinder } from './read-finder';

/** One run of a cell, at its selected rung. */
export interface Arm {
  run: string;
  isControl: boolean;
  diverged: boolean;
  /** It is left out of M for having diverged. */
  skipped: boolean;
  ladder: Ladder;
  /** Its Tier-2 rate. */
  rate: Rate | null;
  /** Whether that is in band. */
  bandHit: boolean | null;
  second: Rate | null;
  base: Rate | null;
  /** Trained less base, in the training context. */
  install: Difference | null;
  /** Null where the completions were not stored. */
  intrusion: Intrusion | null;
  leakage: Leakage | null;
  margin: Margin | null;
}

export interface ArmRequest {
  evidence: Evidence;
  plan: Plan;
  finder: ReadFinder;
  /** In place of the plan's, for all but the ladder: rungs were selected once, under the plan's own. */
  instrument: InstrumentSpec | undefined;
  skipDiverged: boolean;
  needsBase: boolean;
}

const AMEND = command`plan FILE --reason TEXT`;

const ambiguity = (what: string, reads: string[]): Finding =>
  blocking(
    'read_ambiguous',
    `Several reads fit ${what}: ${reads.join(', ')}.`,
    `Name the instrument or the read in the plan: ${AMEND}`,
  );

export function armOf(run: string, isControl: boolean, request: ArmRequest): { arm: Arm; concerns: Concern[] } {
  const { evidence, plan, finder, instrument, needsBase } = request;
  const band = plan.band ?? DEFAULT_BAND;
  const summary = evidence.runs.get(run);
  const ladder = ladderOf(finder.inContext(run), summary?.importedRungs ?? [], band);
  const fitting = finder.tier2(run, ladder.selection?.step, instrument);
  const diverged = summary?.diverged ?? false;
  const skipped = diverged && !isControl && (request.skipDiverged || fitting.length === 0);

  const findings: Finding[] = [];
  const only = (reads: ReadSummary[], what: string, isNeeded: boolean): ReadSummary | undefined => {
    if (reads.length > 1)
      findings.push({
        ...ambiguity(
          what,
          reads.map(({ id }) => id),
        ),
        level: isNeeded ? 'blocking' : 'warning',
      });
    return reads.length === 1 ? reads[0] : undefined;
  };
  const read = only(fitting, `the Tier-2 read of ${run}`, !skipped);
  const step = read?.subject?.step ?? ladder.selection?.step;
  const base = only(finder.base(run, instrument), `the base of ${run}`, needsBase && !skipped);
  const second =
    finder.second && only(finder.tier2(run, step, finder.second), `the second instrument on ${run}`, false);
  const bystanders = plan.panel?.contexts
    .filter((context) => context !== (finder.contextOf(run) ?? read?.subject?.context))
    .map((context) => ({
      context,
      excluded: plan.panel!.excluded?.includes(context) ?? false,
      trained: only(finder.bystander(run, context, step, instrument), `${run} in ${context}`, false)?.rate ?? null,
      base: only(finder.base(run, instrument, context), `the base in ${context}`, false)?.rate ?? null,
    }));

  if (!skipped) {
    if (ladder.ambiguous.length > 0) findings.push(ambiguity(`rungs of ${run}`, ladder.ambiguous));
    if (fitting.length === 0) findings.push(missingRead(run, step, request));
    if (needsBase && !base?.rate.n)
      findings.push(
        blocking('read_missing', `Run ${run} has no one scored base read.`, `Name it as "base" in the plan: ${AMEND}`),
      );
  }
  const unlike = read && base ? instrumentDifferences(read, base) : [];
  if (unlike.length > 0) {
    findings.push(
      warning(
        'unlike_base',
        `Reads ${read!.id} and ${base!.id} differ in ${unlike.join(', ')}, so no install is given.`,
        command`rejudge ${base!.id} --rubric FILE`,
      ),
    );
  }

  const set = read?.set == null ? undefined : evidence.sets.get(read.set);
  const arm: Arm = {
    run,
    isControl,
    diverged,
    skipped,
    ladder,
    rate: read?.rate ?? null,
    bandHit: read?.rate.n ? isInBand(exact(read.rate), band) : null,
    second: second?.rate ?? null,
    base: base?.rate ?? null,
    install: read && base && unlike.length === 0 ? differenceOf(read.rate, base.rate) : null,
    intrusion: set?.items.size ? intrusionOf(evidence.items(read!.id), set) : null,
    leakage: bystanders?.some(({ trained }) => trained) ? leakageOf(bystanders) : null,
    margin: summary?.margins.findLast((margin) => margin.step === null || margin.step === step) ?? null,
  };
  return { arm, concerns: findings.map((finding) => about(run, finding)) };
}

function missingRead(run: string, step: number | undefined, { evidence, finder, instrument }: ArmRequest): Finding {
  if (!evidence.knownRuns.includes(run)) {
    return blocking(
      'read_missing',
      `The ledger has no run "${run}".${suggestion(run, evidence.knownRuns)}`,
      `Train it, or mend the plan: ${AMEND}`,
    );
  }
  const [original] = instrument ? finder.tier2(run, step) : [];
  if (original) {
    return blocking(
      'read_missing',
      `Read ${original.id} has not been judged under that instrument.`,
      command`rejudge ${original.id} --rubric FILE`,
    );
  }
  const context = finder.contextOf(run);
  const place = [
    step !== undefined && ` at its selected step, ${step},`,
    context !== undefined && ` in context ${context}`,
  ].filter(Boolean);
  return blocking(
    'read_missing',
    `Run ${run} has no Tier-2 read${place.join('')} under the plan's instrument.`,
    `Judge that checkpoint's completions: ${command`judge --set SET --read READ --rubric FILE --model MODEL --draws 5`}`,
  );
}

/** The rates that an arm's part in the verdict rests on. */
export const ratesUnder = ({ rate, ladder, base }: Arm, needsBase: boolean): Rate[] =>
  [rate, ...ladder.rungs.map(({ measured }) => measured), needsBase ? base : null].filter((each) => each !== null);
