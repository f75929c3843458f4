import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { MEBIBYTE } from '../../events/limits';
import type { Block } from '../lines';
import { type CheckedLines, checkLines } from './check-lines';
import { type Offer, type PackedLines, take, unpackLines } from './check.worker';
import type { Ledger } from './ledger';

/** Small enough to share one request's lines out evenly, large enough to be worth sending to a thread. */
export const BLOCK_BYTES: number = 32 * 1024;

const BLOCKS_AHEAD = 32;

/** Less than this is checked before a thread could start. */
const BYTES_WORTH_THREADS = 4 * MEBIBYTE;
let bytesSeen = 0;

interface Job {
  block: Block;
  /** Where the other threads know of it. */
  offered?: { offer: Offer; answer: Promise<unknown> };
  checked?: CheckedLines;
}

/**
 * Checks blocks of events on every core, and yields them in order. The other threads work from the front of the queue,
 * and this one from the back whenever it would have to wait, so a thread that is starting or busy delays nothing.
 */
export async function* checkInParallel(ledger: Ledger, blocks: AsyncIterable<Block>): AsyncGenerator<CheckedLines> {
  const queue: Job[] = [];
  for await (const block of blocks) {
    const job = { block };
    if (isWorthOffering(block)) await offer(ledger, job);
    queue.push(job);
    while (isFull(queue)) yield await finishFirst(queue);
  }
  while (queue.length > 0) yield await finishFirst(queue);
}

const isFull = (queue: Job[]): boolean =>
  queue.length >= BLOCKS_AHEAD ||
  queue.reduce((bytes, { block }) => bytes + (block.bytes?.length ?? 0), 0) > 4 * MEBIBYTE;

const HAS_OTHER_CORES = availableParallelism() > 1;

const isWorthOffering = ({ bytes }: Block): boolean =>
  HAS_OTHER_CORES && bytes !== null && bytes.length >= BLOCK_BYTES && (bytesSeen += bytes.length) > BYTES_WORTH_THREADS;

async function offer(ledger: Ledger, job: Job): Promise<void> {
  const threads = await ledger.openThreads('check');
  if (threads.queueSize >= BLOCKS_AHEAD) return;
  // A copy of its own, since a view would take the whole of its buffer along.
  const bytes = new Uint8Array(job.block.bytes!);
  const offer = { block: { ...job.block, bytes }, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const answer = threads.run(offer, { transferList: [bytes.buffer] }).then((packed: PackedLines | null) => {
    if (packed) job.checked = unpackLines(packed);
  });
  // A failure matters only if that thread took the block, and then it is awaited.
  answer.catch(() => undefined);
  job.offered = { offer, answer };
}

async function finishFirst(queue: Job[]): Promise<CheckedLines> {
  const first = queue[0]!;
  for (let last = queue.length - 1; !first.checked; last--) {
    // Answers, and other requests, come in only between turns of the event loop.
    if (first.offered) await setImmediate();
    else first.checked = checkLines(first.block);
    if (first.checked) break;
    while (last >= 0 && !takeHere(queue[last]!)) last--;
    if (last < 0) await first.offered!.answer;
    else queue[last]!.checked = checkLines(queue[last]!.block);
  }
  return queue.shift()!.checked!;
}

const takeHere = ({ checked, offered }: Job): boolean => !checked && (!offered || take(offered.offer));
