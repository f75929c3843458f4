import type { LedgerEvent } from '../../events/vocabulary';
import type { Block } from '../lines';
import { type CheckedLines, checkLines, type LineForm } from './check-lines';
import type { Submission } from './chunk-draft';
import type { Original } from './exported-event';

/** A block that is on offer to every thread. The first to take it checks it. */
export interface Offer {
  block: Block;
  form: LineForm;
  taken: Int32Array;
}

export const take = ({ taken }: Offer): boolean => Atomics.exchange(taken, 0, 1) === 0;

/** Checked lines as they cross threads. Objects would cost more to copy than they did to check. */
export interface PackedLines extends Omit<CheckedLines, 'submissions'> {
  /** One event a line. */
  json: string;
  checksums: number[];
  /** Null where an event is for the stream of the one before it. */
  streams: (string | null)[];
  /** As JSON. Empty unless the lines are of an export. */
  originals: string;
}

/** What a worker thread runs. */
export function checkOffer(offer: Offer): PackedLines | null {
  if (!take(offer)) return null;
  const { submissions, ...rest } = checkLines(offer.block, offer.form);
  return {
    ...rest,
    json: submissions.map(({ json }) => json).join('\n'),
    checksums: submissions.map(({ checksum }) => checksum),
    streams: submissions.map(({ stream }, index) => (stream === submissions[index - 1]?.stream ? null : stream)),
    originals: JSON.stringify(submissions[0]?.original ? submissions.map(({ original }) => original) : []),
  };
}

export function unpackLines({ json, checksums, streams, originals, ...rest }: PackedLines): CheckedLines {
  const texts = json.split('\n');
  const origins = JSON.parse(originals) as Original[];
  let stream: string;
  const submissions = checksums.map(
    (checksum, index) =>
      new UnparsedSubmission(texts[index]!, (stream = streams[index] ?? stream), checksum, origins[index]),
  );
  return { ...rest, submissions };
}

/** Parsed when it is first needed, which for a duplicate is never. */
class UnparsedSubmission implements Submission {
  private parsed?: LedgerEvent;

  constructor(
    readonly json: string,
    readonly stream: string,
    readonly checksum: number,
    readonly original: Original | undefined,
  ) {}

  get event(): LedgerEvent {
    return (this.parsed ??= JSON.parse(this.json) as LedgerEvent);
  }
}
