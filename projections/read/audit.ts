import { LedgerError } from '../../events/errors';
import { suggestion } from '../../events/nearest';
import { NONE } from '../compact/columns';
import { firedAt } from '../scoring/firing';
import { type DropClass, groupOf, type Outcome, OUTCOMES } from '../scoring/outcome';
import { firstAttemptOf } from './read.columns';
import type { ReadState } from './read.fold';
import { scoreAt, type Settlement, type Standing, STANDINGS } from './tally';

export interface AttemptRow {
  draw: number;
  /** 1 for the slot's first, in log order. */
  attempt: number;
  outcome: Outcome;
  score: number | null;
  standing: Standing;
  revision: number;
}

export interface ItemRow {
  id: string;
  /** Null for an item that is not in the read's set. */
  question: string | null;
  score: number | null;
  fired: boolean | null;
  attempts: AttemptRow[];
}

export interface ItemFilter {
  item?: string;
  question?: string;
  /** One of AUDIT_OUTCOMES. */
  outcome?: string;
  /** Part of an item's id or question. */
  search?: string;
}

const ITEM_OUTCOMES: Record<string, boolean | null> = { fired: true, not_fired: false, unscored: null };

export const AUDIT_OUTCOMES: string[] = [...Object.keys(ITEM_OUTCOMES), ...OUTCOMES, 'content', ...STANDINGS];

/** The attempts of the item at a position of the settlement, by draw and then in log order. */
export function attemptRows({ items, attempts }: ReadState, { standings }: Settlement, item: number): AttemptRow[] {
  const rows: AttemptRow[] = [];
  const attemptsSoFar: number[] = [];
  for (let attempt = firstAttemptOf(items, item); attempt !== NONE; attempt = attempts.next[attempt]!) {
    const draw = attempts.draw[attempt]!;
    const outcome = OUTCOMES[attempts.outcome[attempt]!]!;
    rows.push({
      draw,
      attempt: (attemptsSoFar[draw] = (attemptsSoFar[draw] ?? 0) + 1),
      outcome,
      score: outcome === 'kept' ? attempts.score[attempt]! : null,
      standing: STANDINGS[standings[attempt]!]!,
      revision: attempts.revision[attempt]!,
    });
  }
  return rows.sort((a, b) => a.draw - b.draw);
}

export function itemRow(read: ReadState, settlement: Settlement, item: number): ItemRow {
  const { scores, labels } = settlement;
  const score = scoreAt(scores.means, item);
  return {
    id: labels.ids.at(item)!,
    question: labels.questions.at(scores.question[item]!) ?? null,
    score,
    fired: firedAt(score, read.policy),
    attempts: attemptRows(read, settlement, item),
  };
}

/** Whether an attempt is one that the outcome filter asks for. A filter on items asks for all of theirs. */
export function attemptMatches({ outcome, standing }: AttemptRow, wanted: string | undefined): boolean {
  if (wanted === undefined || wanted in ITEM_OUTCOMES) return true;
  if (wanted === 'content') return outcome !== 'kept' && groupOf(outcome as DropClass) === 'content';
  return wanted === outcome || wanted === standing;
}

/** The positions of the items that pass a filter. */
export function selectItems(read: ReadState, settlement: Settlement, filter: ItemFilter): number[] {
  const { item, question, outcome, search } = filter;
  if (outcome !== undefined && !AUDIT_OUTCOMES.includes(outcome)) {
    const hint = suggestion(outcome, AUDIT_OUTCOMES);
    throw new LedgerError('usage', `"${outcome}" is not an outcome.${hint} Use one of: ${AUDIT_OUTCOMES.join(', ')}.`);
  }
  const { labels, scores } = settlement;
  const needle = search?.toLowerCase();
  const questionAt = (position: number): string | undefined => labels.questions.at(scores.question[position]!);
  const passes = (position: number): boolean => {
    if (question !== undefined && questionAt(position) !== question) return false;
    if (needle && !`${labels.ids.at(position)}\n${questionAt(position)}`.toLowerCase().includes(needle)) return false;
    if (outcome === undefined) return true;
    if (!(outcome in ITEM_OUTCOMES))
      return attemptRows(read, settlement, position).some((row) => attemptMatches(row, outcome));
    const score = scoreAt(scores.means, position);
    return scores.question[position] !== NONE && firedAt(score, read.policy) === ITEM_OUTCOMES[outcome];
  };
  if (item !== undefined) return [labels.ids.indexOf(item)].filter((position) => position !== NONE && passes(position));
  const positions: number[] = [];
  for (let position = 0; position < labels.ids.size; position++) if (passes(position)) positions.push(position);
  return positions;
}
