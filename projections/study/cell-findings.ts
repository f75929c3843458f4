import { blocking, command, type Finding, warning } from '../finding';
import { instrumentDifferences } from '../read/compare';
import type { Rate } from '../read/rate';
import { likenessRemedy } from '../read/remedies';
import type { Arm } from './arm';
import { about, type Concern } from './concern';
import type { Evidence } from './evidence';
import type { Ruled } from './fragility';
import type { MeasuredCell } from './kill-criteria';
import type { PlanTiming } from './plan-timing';

/** A rung or a base with one of these may read otherwise once it is whole. */
const UNFINISHED = ['transport_losses', 'pending_draws', 'low_completeness'];

/** Every warning of a Tier-2 read, and of the reads behind it those that withhold the verdict or leave it open. */
export function readConcerns(arms: Arm[], rates: Rate[], { reads }: Evidence): Concern[] {
  const tier2 = new Set(arms.map(({ rate }) => rate));
  return [...new Set(rates)].flatMap((rate) => {
    const { read, n, warnings } = rate;
    const matters = ({ level, code }: Finding): boolean =>
      tier2.has(rate) || level === 'blocking' || UNFINISHED.includes(code);
    const adoption = reads.get(read)!.adoptions.at(-1);
    return [
      tier2.has(rate) && n === 0 && blocking('read_unscored', 'No item has a score.', command`audit ${read}`),
      tier2.has(rate) &&
        !!adoption &&
        warning(
          'policy_changed',
          `Its policy was changed at ${adoption.adoptedAt}.`,
          command`rate ${read} --as-of TIME`,
        ),
      ...warnings.filter(matters),
    ].flatMap((finding) => (finding ? [about(read, { ...finding, message: `Read ${read}: ${finding.message}` })] : []));
  });
}

export function cellFindings(
  { spec, yield: datagen }: MeasuredCell,
  arms: Arm[],
  timing: PlanTiming,
  { reads, study }: Evidence,
): Finding[] {
  const tier2 = arms.flatMap(({ rate }) => (rate ? [reads.get(rate.read)!] : []));
  const pairs = tier2.flatMap((a, index) => tier2.slice(index + 1).map((b) => [a, b] as const));
  const unlike = pairs.find(([a, b]) => instrumentDifferences(a, b).length > 0);
  const history = command`plan --history ${study.id}`;
  return [
    arms.every(({ isControl }) => isControl) && blocking('no_arm', 'Every arm diverged.', 'Train one again.'),
    !!unlike &&
      blocking(
        'unlike_instruments',
        `The arms' reads ${unlike[0].id} and ${unlike[1].id} differ in ${instrumentDifferences(...unlike).join(', ')}.`,
        likenessRemedy(unlike[1], unlike[0]),
      ),
    !!spec.datagen &&
      !datagen &&
      warning('datagen_missing', 'The datagen reads that the plan names are not all in the ledger.', command`reads`),
    timing === 'written_after_data' &&
      warning('plan_after_data', 'The plan was written after its data had arrived.', history),
    timing === 'amended_after_data' &&
      warning('plan_after_data', 'The plan was changed after its data had arrived.', history),
  ].filter((finding) => finding !== false);
}

export function fragilityConcerns(
  { label, qualifiers, bestArm, fragility: { worstCase, bestCase } }: Ruled,
  cell: string,
  arms: Arm[],
): Concern[] {
  const other = [worstCase, bestCase].find((alternative) => alternative.label !== label);
  const unscored = ({ rate }: Arm): number => rate!.items - rate!.n;
  const leastScored = arms.reduce((a, b) => (unscored(b) > unscored(a) ? b : a)).rate!.read;
  const best = arms.find(({ run }) => run === bestArm)!;
  return [
    !!other && warning('drop_sensitive', `Unscored items could make it ${other.label}.`, command`close ${leastScored}`),
    qualifiers.includes('artifact-sensitive') &&
      warning(
        'artifact_sensitive',
        `Run ${bestArm} falls short if its intruded completions do not fire.`,
        command`texts --run ${bestArm}`,
      ),
    qualifiers.includes('legacy-instrument-only') &&
      warning(
        'legacy_instrument_only',
        `Run ${bestArm} falls short under the second instrument.`,
        command`agreement ${best.rate!.read} ${best.second!.read}`,
      ),
  ].flatMap((finding) => (finding ? [about(cell, finding)] : []));
}
