import { LIMITS, MEBIBYTE } from '../../events/limits';
import { giveWay } from '../give-way';
import { type Block, blocksOf, type Bytes } from '../lines';
import { type Appended, submit } from './append';
import { BLOCK_BYTES, checkInParallel } from './check-in-parallel';
import { type Accept, type CheckedLines, checkLines, type LineNote } from './check-lines';
import type { Submission } from './chunk-draft';
import { flagsOf } from './flags';
import type { Ledger } from './ledger';

export interface AppendReport extends Appended {
  refused: LineNote[];
  flagged: LineNote[];
}

export interface AppendOptions {
  sender: string;
  /** Default: each line is an event from outside. */
  accept?: Accept;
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
  const { sender, accept, longestLineBytes = LIMITS.eventBytes } = options;
  const report: AppendReport = { appended: 0, duplicates: 0, refused: [], flagged: [] };
  let batch = emptyBatch();
  let storing: Promise<void> = Promise.resolve();

  const blocks = blocksOf(source, longestLineBytes, BLOCK_BYTES);
  for await (const { submissions, lines, refused } of accept
    ? checkHere(blocks, accept)
    : checkInParallel(ledger, blocks)) {
    const line = Math.min(lines[0] ?? Infinity, refused[0]?.line ?? Infinity);
    if (report.refused.length >= MOST_REFUSALS && line < Infinity) {
      const message = `Nothing from here on was read, since ${MOST_REFUSALS} lines had been refused.`;
      report.refused.push({ line, code: 'too_large', message });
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
    report.refused.push(...refused);
    batch.lines.push(...lines);
    for (const submission of submissions) {
      batch.submissions.push(submission);
      batch.streams.add(submission.stream);
      batch.characters += submission.json.length;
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

async function* checkHere(blocks: AsyncIterable<Block>, accept: Accept): AsyncGenerator<CheckedLines> {
  for await (const block of blocks) yield checkLines(block, accept);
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
