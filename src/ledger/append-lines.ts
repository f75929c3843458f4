import { checkEvent, eventTooLarge } from '../../events/check';
import { isLedgerError, LedgerError, messageOf } from '../../events/errors';
import { type Json, parseJson } from '../../events/json';
import { LIMITS, MEBIBYTE } from '../../events/limits';
import { maskSecrets } from '../../events/secrets';
import { giveWay } from '../give-way';
import { type Bytes, type Line, linesOf } from '../lines';
import { type Appended, submit } from './append';
import type { Submission } from './chunk-draft';
import { flagsOf } from './flags';
import type { Ledger } from './ledger';

export interface LineNote {
  line: number;
  code: string;
  message: string;
}

export interface AppendReport extends Appended {
  refused: LineNote[];
  flagged: LineNote[];
}

export interface AppendOptions {
  sender: string;
  /** Turns a line's JSON into what is stored. Default: it is an event from outside. */
  accept?: (value: Json) => Submission;
  longestLineBytes?: number;
}

/** A small batch is garbage before it grows old, but the events of interleaved streams need a large one to share chunks. */
const isFull = ({ characters, streams }: Batch): boolean =>
  characters >= Math.min(4 * MEBIBYTE, MEBIBYTE / 3 + streams.size * 32 * 1024);

const emptyBatch = (): Batch => ({ submissions: [], lines: [], streams: new Set(), characters: 0 });

/** Input with this many bad lines is the wrong file, and listing them all could take more memory than there is. */
const MOST_REFUSALS = 100_000;

/** Flags recur as findings on their streams, so a long list of them tells nothing more. */
const MOST_FLAGS = 10_000;

/** Appends JSON Lines. Good lines are stored whatever the others hold, and all is durable when this resolves. */
export async function appendLines(ledger: Ledger, source: Bytes, options: AppendOptions): Promise<AppendReport> {
  const { sender, accept = (value) => checkEvent(value, false), longestLineBytes = LIMITS.eventBytes } = options;
  const report: AppendReport = { appended: 0, duplicates: 0, refused: [], flagged: [] };
  let batch = emptyBatch();
  let storing: Promise<void> = Promise.resolve();

  for await (const lines of linesOf(source, longestLineBytes)) {
    if (report.refused.length >= MOST_REFUSALS) {
      const message = `Nothing from here on was read, since ${MOST_REFUSALS} lines had been refused.`;
      report.refused.push({ line: lines[0]!.number, code: 'too_large', message });
      break;
    }
    if (isFull(batch)) {
      // One batch is stored while the next is checked.
      await storing;
      storing = store(ledger, batch, sender, report);
      storing.catch(() => undefined);
      batch = emptyBatch();
    }
    await giveWay();
    for (const line of lines) {
      try {
        const submission = accept(valueOf(line));
        batch.submissions.push(submission);
        batch.streams.add(submission.stream);
        batch.lines.push(line.number);
        batch.characters += line.text.length;
      } catch (error) {
        if (!isLedgerError(error)) throw error;
        report.refused.push({ line: line.number, code: error.code, message: maskSecrets(error.message) });
      }
    }
  }
  await storing;
  await store(ledger, batch, sender, report);
  report.refused.sort((a, b) => a.line - b.line);
  return report;
}

interface Batch {
  submissions: Submission[];
  lines: number[];
  streams: Set<string>;
  characters: number;
}

export function valueOf({ text, fault }: Line): Json {
  if (fault === 'too_long') throw eventTooLarge();
  if (fault) throw new LedgerError('malformed', 'The line is not UTF-8 text. Save the file as UTF-8.');
  try {
    return parseJson(text);
  } catch (error) {
    // V8 quotes the text around the fault, which could be part of a key.
    const cause = messageOf(error).replace(/, (\.\.\.)?".*/s, '');
    throw new LedgerError('malformed', `The line is not one whole JSON value: ${cause}.`);
  }
}

async function store(
  ledger: Ledger,
  { submissions, lines }: Batch,
  sender: string,
  report: AppendReport,
): Promise<void> {
  const decisions = await submit(ledger, submissions, sender);
  const appended: number[] = [];
  decisions.forEach((decision, index) => {
    if (decision === 'appended') appended.push(index);
    else if (decision === 'duplicate') report.duplicates += 1;
    else report.refused.push({ line: lines[index]!, code: 'conflict', message: decision.conflict });
  });
  report.appended += appended.length;
  const flags = await flagsOf(
    ledger,
    appended.map((index) => submissions[index]!),
  );
  flags.forEach((flag, position) => {
    if (flag && report.flagged.length < MOST_FLAGS) report.flagged.push({ line: lines[appended[position]!]!, ...flag });
  });
}
