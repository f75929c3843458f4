import { NONE } from '../../projections/compact/columns';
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
  const [idsA, idsB] = [readA.labels().ids, readB.labels().ids];
  const isPaired = new Uint8Array(idsB.size);
  const pairs = Array.from(idsA, (id, item) => {
    const inB = idsB.indexOfNameIn(idsA, item);
    if (inB !== NONE) isPaired[inB] = 1;
    return pairOf(id, scoreAt(readA.scores.means, item), scoreAt(readB.scores.means, inB));
  });
  for (let item = 0; item < idsB.size; item++) {
    if (!isPaired[item]) pairs.push(pairOf(idsB.at(item)!, null, scoreAt(readB.scores.means, item)));
  }
  return pairs;
}
