import { type LedgerEvent, streamOf } from '../../events/vocabulary';
import type { Scored } from '../../projections/scoring/outcome';
import type { Block } from '../lines';
import { type CheckedLines, type Checking, checkLines } from './check-lines';
import type { Submission } from './chunk-draft';
import type { Original } from './exported-event';

/** A block that is on offer to every thread. The first to take it checks it. */
export interface Offer {
  block: Block;
  checking: Checking;
  taken: Int32Array;
}

export const take = ({ taken }: Offer): boolean => Atomics.exchange(taken, 0, 1) === 0;

/** Checked lines as they cross threads. Objects would cost more to copy than they do to parse again. */
export interface PackedLines extends Omit<CheckedLines, 'submissions'> {
  /** One event a line. */
  json: string;
  checksums: number[];
  scores: (Scored | undefined)[];
  /** As JSON. Empty unless the lines are of an export. */
  originals: string;
}

/** What a worker thread runs. */
export function checkOffer(offer: Offer): PackedLines | null {
  if (!take(offer)) return null;
  const { submissions, ...rest } = checkLines(offer.block, offer.checking);
  return {
    ...rest,
    json: submissions.map(({ json }) => json).join('\n'),
    checksums: submissions.map(({ checksum }) => checksum),
    scores: submissions.map(({ early }) => early?.scored),
    originals: JSON.stringify(submissions[0]?.original ? submissions.map(({ original }) => original) : []),
  };
}

export function unpackLines(
  { json, checksums, scores, originals, ...rest }: PackedLines,
  { parser }: Checking,
): CheckedLines {
  const [texts, origins] = [json.split('\n'), JSON.parse(originals) as Original[]];
  const submissions = checksums.map((checksum, index): Submission => {
    const event = JSON.parse(texts[index]!) as LedgerEvent;
    const scored = scores[index];
    const early = scored === undefined ? undefined : { parser: parser!, scored };
    return { event, json: texts[index]!, stream: streamOf(event), checksum, early, original: origins[index] };
  });
  return { ...rest, submissions };
}
