import Fraction from 'fraction.js';
import type { Counts, Interval } from './intervals';

export type Exact = InstanceType<typeof Fraction>;

/** Cut-offs are tested on fractions: in doubles, 0.57 − (0.50 + 0.07) is negative. */
export const exact = (value: number | Counts): Exact =>
  typeof value === 'number' ? new Fraction(value) : new Fraction(value.k, value.n);

/** Zero inside the band, whose ends are included. */
export function distanceToBand(rate: Exact, [low, high]: Interval): Exact {
  if (rate.lt(low)) return exact(low).sub(rate);
  return rate.gt(high) ? rate.sub(high) : exact(0);
}

export const isInBand = (rate: Exact, band: Interval): boolean => distanceToBand(rate, band).equals(0);
