import { scoreAt } from '../../projections/read/tally';
import { fires } from '../../projections/scoring/firing';
import type { ScoredRead } from '../ledger/read-models';

export const PAIRINGS = ['both', 'onlyA', 'onlyB', 'neither', 'unscored'] as const;
export type Pairing = (typeof PAIRINGS)[number];

/** One completion under two reads. */
export interface ItemPair {
  id: string;
  a: number | null;
  b: number | null;
  pairing: Pairing;
}

/** Null unless the reads judge one set: ids repeat from one set to the next, and stand for other texts there. */
export function itemPairsOf(readA: ScoredRead, readB: ScoredRead): ItemPair[] | null {
  if (readA.view.set === null || readA.view.set !== readB.view.set) return null;
  const [scoresA, scoresB] = [scoresById(readA), scoresById(readB)];
  return [...new Set([...scoresA.keys(), ...scoresB.keys()])].map((id) => {
    const [a, b] = [scoresA.get(id) ?? null, scoresB.get(id) ?? null];
    if (a === null || b === null) return { id, a, b, pairing: 'unscored' };
    const [firesA, firesB] = [fires(a, readA.view.policy), fires(b, readB.view.policy)];
    return { id, a, b, pairing: firesA ? (firesB ? 'both' : 'onlyA') : firesB ? 'onlyB' : 'neither' };
  });
}

const scoresById = ({ labels, scores }: ScoredRead): Map<string, number | null> =>
  new Map(labels().ids.map((id, item) => [id, scoreAt(scores.means, item)]));
