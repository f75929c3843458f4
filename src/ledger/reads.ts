import { LedgerError } from '../../events/errors';
import { streamName } from '../../events/streams';
import { armOf, compare, type Comparison } from '../../projections/read/compare';
import { type QuestionRate, questionRates } from '../../projections/read/rate';
import { streamsAsOf } from './as-of';
import type { Ledger } from './ledger';
import { type Page, pageOfAll, type PageRequest } from './page';
import { type ScoredRead, scoredReadOf, type View } from './read-models';
import { rowOf } from './stream-row';

export async function scoredRead(ledger: Ledger, id: string, asOf?: string): Promise<ScoredRead> {
  const now = (await ledger.current()).scoredReads([id])[0] ?? ledger.missing('read', id);
  if (asOf === undefined) return now;
  const then = await rowOf(await streamsAsOf(ledger, asOf), streamName('read', id));
  if (then.revision > 0) return scoredReadOf(then);
  throw new LedgerError('not_found', `Read ${id} had no event as of ${asOf}; it began at ${now.view.createdAt}.`);
}

export const readView = async (ledger: Ledger, id: string, asOf?: string): Promise<View<'read'>> =>
  asOf === undefined ? ledger.view('read', id) : (await scoredRead(ledger, id, asOf)).view;

export function questionPage({ view, scores, labels }: ScoredRead, request: PageRequest): Page<QuestionRate> {
  const page = pageOfAll(scores.questions, request);
  return { ...page, nodes: questionRates(scores, labels(), view.policy, page.nodes) };
}

export async function compareReads(ledger: Ledger, a: string, b: string, allowUnlike = false): Promise<Comparison> {
  return compare(armOf(await scoredRead(ledger, a)), armOf(await scoredRead(ledger, b)), allowUnlike);
}

/** The reads that some ids name, where `*` in an id stands for any text. No ids at all name every read. */
export async function selectReads(ledger: Ledger, patterns: string[] = []): Promise<string[]> {
  const readModels = await ledger.current();
  if (patterns.length === 0) return readModels.ids('read');
  const selected = patterns.flatMap((pattern) => {
    if (readModels.revisionOf(streamName('read', pattern)) > 0) return [pattern];
    const matching = pattern.includes('*') ? readModels.ids('read', { glob: pattern }) : [];
    return matching.length > 0 ? matching : ledger.missing('read', pattern);
  });
  return [...new Set(selected)];
}
