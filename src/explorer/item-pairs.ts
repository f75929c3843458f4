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
  const pairOf = (id: string, a: number | null, b: number | null): ItemPair => {
    if (a === null || b === null) return { id, a, b, pairing: 'unscored' };
    const [firesA, firesB] = [fires(a, readA.view.policy), fires(b, readB.view.policy)];
    return { id, a, b, pairing: firesA ? (firesB ? 'both' : 'onlyA') : firesB ? 'onlyB' : 'neither' };
  };
  const unpaired = new Map<string, number | null>();
  readB.labels().ids.forEach((id, item) => unpaired.set(id, scoreAt(readB.scores.means, item)));
  const pairs = readA.labels().ids.map((id, item) => {
    const pair = pairOf(id, scoreAt(readA.scores.means, item), unpaired.get(id) ?? null);
    unpaired.delete(id);
    return pair;
  });
  for (const [id, b] of unpaired) pairs.push(pairOf(id, null, b));
  return pairs;
}
