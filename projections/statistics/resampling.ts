import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { quantile } from 'simple-statistics';
import type { Interval } from './intervals';

export const DEFAULT_SEED = 42;

/** Draws a whole number from 0 up to, but not including, `bound`. */
export type Pick = (bound: number) => number;

export function seededPick(seed: number = DEFAULT_SEED): Pick {
  const generator = xoroshiro128plus(seed);
  // The first outputs of a small seed are poorly mixed.
  generator.jump();
  return (bound) => uniformInt(generator, 0, bound - 1);
}

export function shuffled<T>(values: readonly T[], pick: Pick): T[] {
  const result = [...values];
  for (let index = result.length - 1; index > 0; index--) {
    const other = pick(index + 1);
    [result[index], result[other]] = [result[other]!, result[index]!];
  }
  return result;
}

export const percentileInterval = (values: number[]): Interval => [quantile(values, 0.025), quantile(values, 0.975)];

/** The 95% percentile interval of a mean, from 2,000 seeded resamples. Needs at least one value. */
export function bootstrapMean(values: readonly number[]): Interval {
  const pick = seededPick();
  const means = Array.from({ length: 2000 }, () => {
    let sum = 0;
    for (let drawn = 0; drawn < values.length; drawn++) sum += values[pick(values.length)]!;
    return sum / values.length;
  });
  return percentileInterval(means);
}
