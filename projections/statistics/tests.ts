import { bdtr, lgam, stdtr } from 'cephes';
import { sampleCorrelation } from 'simple-statistics';
import type { Counts } from './intervals';

const logChoose = (n: number, k: number): number => lgam(n + 1) - lgam(k + 1) - lgam(n - k + 1);

/** Tables that are equally likely differ by rounding once they pass through logarithms. */
const TIE_TOLERANCE = 1e-7;

/** Two-sided Fisher: the probability of every table that is no likelier than the observed one. */
export function fisherExact(a: Counts, b: Counts): number {
  const firing = a.k + b.k;
  const logTotal = logChoose(a.n + b.n, firing);
  const logLikelihood = (k: number): number => logChoose(a.n, k) + logChoose(b.n, firing - k) - logTotal;
  const observed = logLikelihood(a.k) + TIE_TOLERANCE;
  let p = 0;
  for (let k = Math.max(0, firing - b.n); k <= Math.min(a.n, firing); k++) {
    const likelihood = logLikelihood(k);
    if (likelihood <= observed) p += Math.exp(likelihood);
  }
  return Math.min(1, p);
}

/** Two-sided, with ties left out. */
export const signTest = (up: number, down: number): number =>
  up === down ? 1 : Math.min(1, 2 * bdtr(Math.min(up, down), up + down, 0.5));

/** Tied values share the mean of their ranks. */
export function averageRanks(values: readonly number[]): number[] {
  const order = values.map((_, index) => index).sort((a, b) => values[a]! - values[b]!);
  const ranks = new Array<number>(values.length);
  for (let first = 0, last = 0; first < order.length; first = ++last) {
    while (last + 1 < order.length && values[order[last + 1]!] === values[order[first]!]) last += 1;
    for (let tied = first; tied <= last; tied++) ranks[order[tied]!] = (first + last) / 2 + 1;
  }
  return ranks;
}

/** Null where a side is constant. */
export function pearson(x: readonly number[], y: readonly number[]): number | null {
  const varies = (values: readonly number[]): boolean => values.some((value) => value !== values[0]);
  return varies(x) && varies(y) ? Math.max(-1, Math.min(1, sampleCorrelation([...x], [...y]))) : null;
}

export const rankCorrelation = (x: readonly number[], y: readonly number[]): number | null =>
  pearson(averageRanks(x), averageRanks(y));

export interface Spearman {
  rho: number;
  /** Two-sided, from Student's t. Null with only two points. */
  p: number | null;
}

export function spearman(x: readonly number[], y: readonly number[]): Spearman | null {
  const rho = rankCorrelation(x, y);
  if (rho === null) return null;
  const freedom = x.length - 2;
  if (freedom < 1) return { rho, p: null };
  if (Math.abs(rho) === 1) return { rho, p: 0 };
  return { rho, p: 2 * stdtr(freedom, -Math.abs(rho) * Math.sqrt(freedom / (1 - rho * rho))) };
}
