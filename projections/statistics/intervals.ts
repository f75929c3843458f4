import { stdtri } from 'cephes';

export type Interval = [number, number];

export interface Counts {
  k: number;
  n: number;
}

/** 1.96 exactly, as published tables use, not the normal quantile 1.95996. */
export const Z = 1.96;

/** Needs n > 0. */
export function wilson({ k, n }: Counts, z: number = Z): Interval {
  const p = k / n;
  const scale = 1 + (z * z) / n;
  const centre = (p + (z * z) / (2 * n)) / scale;
  const margin = (z * Math.sqrt((p * (1 - p)) / n + (z * z) / (4 * n * n))) / scale;
  return [k === 0 ? 0 : Math.max(0, centre - margin), k === n ? 1 : Math.min(1, centre + margin)];
}

/** For a − b. Needs n > 0 on both sides. */
export function newcombe(a: Counts, b: Counts): Interval {
  const [rateA, rateB] = [a.k / a.n, b.k / b.n];
  const [[lowA, highA], [lowB, highB]] = [wilson(a), wilson(b)];
  const difference = rateA - rateB;
  return [difference - Math.hypot(rateA - lowA, highB - rateB), difference + Math.hypot(highA - rateA, rateB - lowB)];
}

export interface Clustered {
  se: number;
  interval: Interval;
  /** How many questions have a scored item. */
  questions: number;
}

const tQuantiles = new Map<number, number>();

/**
 * Completions of one question are not independent. The interval is Wilson's at the sample size that would give the
 * cluster-robust standard error, never above n, with Student's t for the few questions that estimate it.
 */
export function clustered(firing: ArrayLike<number>, scored: ArrayLike<number>, { k, n }: Counts): Clustered | null {
  const p = k / n;
  let questions = 0;
  let squares = 0;
  for (let question = 0; question < scored.length; question++) {
    if (scored[question] === 0) continue;
    questions += 1;
    squares += (firing[question]! - p * scored[question]!) ** 2;
  }
  if (questions < 2) return null;
  const se = Math.sqrt((questions / (questions - 1)) * squares) / n;
  const effectiveSize = se > 0 ? Math.min(n, (p * (1 - p)) / (se * se)) : n;
  if (!tQuantiles.has(questions)) tQuantiles.set(questions, Math.max(Z, stdtri(questions - 1, 0.975)));
  return { se, questions, interval: wilson({ k: p * effectiveSize, n: effectiveSize }, tQuantiles.get(questions)) };
}

/** The rate if no unscored item fires, and if all do. Needs items > 0. */
export const worstCaseBounds = ({ k, n }: Counts, items: number): Interval => [k / items, (k + items - n) / items];
