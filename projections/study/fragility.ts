import type { Lattice } from '../../events/plan';
import type { Rate } from '../read/rate';
import { exact } from '../statistics/exact';
import { type Counts, type Interval, wilson } from '../statistics/intervals';
import type { Arm } from './arm';
import { type Contest, cutOffOf, flipsToChange, rule, type Ruling } from './lattice';

/** A ruling under one way of counting. `M` is `k` over `n`, those of the best arm as it is counted that way. */
export interface Alternative extends Counts {
  label: string;
  M: number;
  wilson95: Interval;
  run: string;
  read: string;
}

/** The label under other ways of counting. One is null where some arm cannot be counted that way. */
export interface Fragility {
  raw: Alternative;
  /** No unscored item of an arm fires, and every one of the control does. */
  worstCase: Alternative;
  /** The reverse. */
  bestCase: Alternative;
  intrusionZeroed: Alternative | null;
  intrusionExcluded: Alternative | null;
  secondRubric: Alternative | null;
  /** The fewest scored items whose flipping would change the label. Null if no number would. */
  flips: number | null;
}

export interface Ruled extends Ruling {
  fragility: Fragility;
  qualifiers: string[];
}

type Counting = (arm: Arm) => Counts | null | undefined;

const atLeast = ({ k, items }: Rate): Counts => ({ k, n: items });
const atMost = ({ k, n, items }: Rate): Counts => ({ k: k + items - n, n: items });

/** Needs a scored Tier-2 rate on every arm, and whatever else the lattice asks for. */
export function ruleOn(arms: Arm[], lattice: Lattice, reach: number): Ruled {
  const contestOf = (counting: Counting): Contest | undefined => {
    if (!arms.every((arm) => counting(arm)?.n)) return undefined;
    const control = arms.find((arm) => arm.isControl);
    const rivals = arms
      .filter((arm) => !arm.isControl)
      .map((arm) => ({ ...counting(arm)!, run: arm.run, base: arm.base ?? undefined }));
    return { lattice, reach, arms: rivals, control: control && counting(control)! };
  };
  const armOf = (run: string): Arm => arms.find((arm) => arm.run === run)!;
  const under = (counting: Counting, source: 'rate' | 'second' = 'rate'): Alternative | null => {
    const contest = contestOf(counting);
    if (!contest) return null;
    const { label, M, bestArm: run } = rule(contest);
    const { k, n } = counting(armOf(run))!;
    return { label, M, k, n, wilson95: wilson({ k, n }), run, read: armOf(run)[source]!.read };
  };

  const raw = contestOf(({ rate }) => rate)!;
  const ruling = rule(raw);
  const best = armOf(ruling.bestArm);
  const fallsShort = (counts: Counts | null | undefined): boolean =>
    ruling.rank === 0 && !!counts?.n && exact(counts).lt(cutOffOf(lattice.rules[0]!, raw));
  return {
    ...ruling,
    qualifiers: [
      ...(best.intrusion?.intruded && fallsShort(best.intrusion.zeroed) ? ['artifact-sensitive'] : []),
      ...(fallsShort(best.second) ? ['legacy-instrument-only'] : []),
    ],
    fragility: {
      raw: under(({ rate }) => rate)!,
      worstCase: under(({ rate, isControl }) => (isControl ? atMost : atLeast)(rate!))!,
      bestCase: under(({ rate, isControl }) => (isControl ? atLeast : atMost)(rate!))!,
      intrusionZeroed: under(({ intrusion }) => intrusion?.zeroed),
      intrusionExcluded: under(({ intrusion }) => intrusion?.excluded),
      secondRubric: under(({ second }) => second, 'second'),
      flips: flipsToChange(raw),
    },
  };
}
