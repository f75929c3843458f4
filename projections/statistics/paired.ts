import { mean, sampleStandardDeviation } from 'simple-statistics';
import { type Counts, type Interval, Z } from './intervals';
import { bootstrapMean } from './resampling';
import { signTest } from './tests';

export interface PairedContrast {
  /** Questions with a scored item on both sides. */
  questions: number;
  /** Shared questions left out because a side has no scored item. */
  excluded: number;
  mean: number;
  interval: Interval;
  up: number;
  down: number;
  ties: number;
  /** Of the sign test. */
  p: number;
}

/** Past this the bootstrap takes seconds and agrees with the normal interval to the digits shown. */
const MOST_BOOTSTRAPPED = 5000;

/** Rate A less rate B, question by question. Null when no question has both. */
export function pairedContrast(pairs: [Counts, Counts][]): PairedContrast | null {
  const differences = pairs.filter(([a, b]) => a.n > 0 && b.n > 0).map(([a, b]) => a.k / a.n - b.k / b.n);
  if (differences.length === 0) return null;
  const up = differences.filter((difference) => difference > 0).length;
  const down = differences.filter((difference) => difference < 0).length;
  return {
    questions: differences.length,
    excluded: pairs.length - differences.length,
    mean: mean(differences),
    interval: differences.length <= MOST_BOOTSTRAPPED ? bootstrapMean(differences) : normalInterval(differences),
    up,
    down,
    ties: differences.length - up - down,
    p: signTest(up, down),
  };
}

function normalInterval(values: number[]): Interval {
  const margin = (Z * sampleStandardDeviation(values)) / Math.sqrt(values.length);
  return [mean(values) - margin, mean(values) + margin];
}
