import { LedgerError, messageOf } from '../../events/errors';
import { withoutNulls } from '../../events/json';
import { type FiringRule, type Policy, resolvePolicy } from '../../events/policy';
import type { PolicySpec } from '../../events/read.events';
import { NONE } from '../compact/columns';
import { firedAt } from '../scoring/firing';
import type { ReadState } from './read.fold';
import { type ItemScores, scoreAt, STANDINGS } from './tally';

/** Either a whole policy, or the parts of each read's own policy that should change; `overrides` apply last. */
export interface PolicyChange {
  policy?: PolicySpec;
  overrides: PolicySpec;
}

export function changedPolicy(read: string, current: Policy, { policy, overrides }: PolicyChange): Policy {
  const { range, labels, threshold, ...rest } = policy ?? current;
  // The old threshold means nothing on a new scale.
  const scale = overrides.range || overrides.labels ? {} : { range, labels, threshold };
  try {
    return resolvePolicy({ ...rest, ...scale, ...withoutNulls(overrides) });
  } catch (error) {
    throw new LedgerError('refused', `Read ${read}: ${messageOf(error)}`);
  }
}

export interface Scoring {
  scores: ItemScores;
  rule: FiringRule;
}

/** The positions of the items that fire on one side only, or have a score on one side only. */
export function flippedItems(before: Scoring, after: Scoring): number[] {
  const verdict = ({ scores, rule }: Scoring, item: number): boolean | null =>
    firedAt(scoreAt(scores.means, item), rule);
  const flipped: number[] = [];
  for (let item = 0; item < before.scores.means.length; item++) {
    if (verdict(before, item) !== verdict(after, item)) flipped.push(item);
  }
  return flipped;
}

export interface SlotChanges {
  /** They count another attempt than before. */
  displaced: number;
  /** They had a score and now have none. */
  reopened: number;
  /** They had no score and now have one. */
  filled: number;
}

export const NO_SLOT_CHANGES: SlotChanges = { displaced: 0, reopened: 0, filled: 0 };

/** `before` and `after` are the standings of the same attempts under two parsers. */
export function slotChanges({ items, attempts }: ReadState, before: Uint8Array, after: Uint8Array): SlotChanges {
  const COUNTED = STANDINGS.indexOf('counted');
  const changes = { ...NO_SLOT_CHANGES };
  for (const first of items.firstAttempt.subarray(0, items.count)) {
    const [lost, gained]: [number[], number[]] = [[], []];
    for (let attempt = first; attempt !== NONE; attempt = attempts.next[attempt]!) {
      if (before[attempt] === after[attempt]) continue;
      if (before[attempt] === COUNTED) lost.push(attempts.draw[attempt]!);
      if (after[attempt] === COUNTED) gained.push(attempts.draw[attempt]!);
    }
    const displaced = lost.filter((draw) => gained.includes(draw)).length;
    changes.displaced += displaced;
    changes.reopened += lost.length - displaced;
    changes.filled += gained.length - displaced;
  }
  return changes;
}
