import type { FiringRule } from '../../events/policy';

/** Scores with up to ten decimals add up exactly at this scale. */
const FIXED_POINT = 1e10;

/** The mean of 0.1 and 0.2 must be 0.15, or an item that sits on the threshold would fire. */
export const exactMean = (sum: number, count: number): number =>
  count === 1 || Number.isInteger(sum) ? sum / count : Math.round(sum * FIXED_POINT) / (count * FIXED_POINT);

export function fires(score: number, { threshold, direction }: FiringRule): boolean {
  if (direction === 'above') return score > threshold;
  if (direction === 'below') return score < threshold;
  return direction === 'atLeast' ? score >= threshold : score <= threshold;
}
