import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { MEBIBYTE } from '../../events/limits';
import { giveWay } from '../give-way';
import { type Block, blocksOf, type Bytes } from '../lines';
import { type CheckedLines, type Checking, checkLines, LINE_FORMS } from './check-lines';
import { type Offer, type PackedLines, take, unpackLines } from './check.worker';
import type { Ledger } from './ledger';

/** Small enough to share one request's lines out evenly, large enough to be worth sending to a thread. */
const BLOCK_BYTES = 32 * 1024;

const BLOCKS_AHEAD = 32;
const BYTES_AHEAD = 4 * MEBIBYTE;

/** A process that is given less than this has checked it before a thread could start. */
const BYTES_WORTH_THREADS = availableParallelism() > 1 ? 4 * MEBIBYTE : Infinity;
let bytesSeen = 0;

interface Job {
  block: Block;
  checking: Checking;
  /** Set where the other threads know of it. */
  offered?: { offer: Offer; answer: Promise<void> };
  checked?: CheckedLines;
}

/**
 * Checks JSON Lines on several cores, and yields them in order. This thread takes the next block itself whenever it
 * would have to wait, so a thread that is starting or busy delays nothing.
 */
export async function* checkInParallel(
  ledger: Ledger,
  source: Bytes,
  checking: Checking,
): AsyncGenerator<CheckedLines> {
  const queue: Job[] = [];
  for await (const block of blocksOf(source, LINE_FORMS[checking.form].longestBytes, BLOCK_BYTES)) {
    const job = { block, checking: { ...checking } };
    if (sizeOf(job) >= BLOCK_BYTES && (bytesSeen += sizeOf(job)) > BYTES_WORTH_THREADS) await offer(ledger, job);
    queue.push(job);
    while (isFull(queue)) yield await finishFirst(queue);
  }
  while (queue.length > 0) yield await finishFirst(queue);
}

const sizeOf = ({ block }: Job): number => block.bytes?.length ?? 0;

const isFull = (queue: Job[]): boolean =>
  queue.length >= BLOCKS_AHEAD || queue.reduce((bytes, job) => bytes + sizeOf(job), 0) > BYTES_AHEAD;

async function offer(ledger: Ledger, job: Job): Promise<void> {
  const threads = await ledger.openThreads('check');
  if (threads.queueSize >= BLOCKS_AHEAD) return;
  // A copy of its own, since a view would take the whole of its buffer along.
  const bytes = new Uint8Array(job.block.bytes!);
  const offer = {
    block: { ...job.block, bytes },
    checking: job.checking,
    taken: new Int32Array(new SharedArrayBuffer(4)),
  };
  const answer = threads.run(offer, { transferList: [bytes.buffer] }).then((packed: PackedLines | null) => {
    if (packed) job.checked = unpackLines(packed, job.checking);
  });
  // A failure matters only if that thread took the block, and then it is awaited.
  answer.catch(() => undefined);
  job.offered = { offer, answer };
}

async function finishFirst(queue: Job[]): Promise<CheckedLines> {
  const first = queue[0]!;
  await giveWay();
  while (!first.checked) {
    // Answers come in only between turns of the event loop.
    if (first.offered) await setImmediate();
    if (first.checked) break;
    const job = queue.find(takeHere);
    if (job) job.checked = checkLines(job.block, job.checking);
    else await first.offered!.answer;
  }
  return queue.shift()!.checked!;
}

const takeHere = ({ checked, offered }: Job): boolean => !checked && (!offered || take(offered.offer));
