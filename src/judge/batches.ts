import { setTimeout } from 'node:timers/promises';
import { isLedgerError } from '../../events/errors';
import { MEBIBYTE } from '../../events/limits';
import type { AttemptEvent } from '../../events/read.events';
import type { EventOf } from '../../events/vocabulary';
import { counted } from '../../projections/finding';
import { freeSlots, groupsOf, isLive, type Slot } from '../../projections/judging/slots';
import type { ReadState } from '../../projections/read/read.fold';
import type { OpenBatch } from '../../projections/read/work.fold';
import { classOfStatus } from '../../projections/scoring/failures';
import { appendEvents } from '../ledger/append';
import { type Claim, withClaim } from './claims';
import { attemptOf, type Opening, outcomeOf, promptsOf, readTarget } from './draws';
import { backoffMs, type Job, uniqueName } from './job';
import type { Order, Plan } from './plan';
import type { Answer, Batches, Prompt } from './providers/provider';

export interface BatchLimits {
  requests: number;
  bytes: number;
  /** Of the items' names, which the intent must hold within one event. */
  nameBytes: number;
}

/** The provider takes 256 MB, but a body is held in memory several times over while it is sent. */
const BATCH_LIMITS: BatchLimits = { requests: 100_000, bytes: 128 * MEBIBYTE, nameBytes: 3 * MEBIBYTE };

const REQUEST_OVERHEAD_BYTES = 100;
const CLOCK_SKEW_MS = 10 * 60_000;
const RESULTS_LAST_MS = 29 * 24 * 3600_000;
/** A submission whose reply was lost may still be landing. */
const LANDING_MS = 2000;
const EVENTS_AN_APPEND = 1000;

type Request = Slot & { prompt: Prompt };

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Requests in batches that keep to the limits, each under one token budget. */
async function* split(job: Job, { order, slots }: Plan, limits: BatchLimits): AsyncGenerator<Request[]> {
  let batch: Request[] = [];
  let [bytes, nameBytes] = [0, 0];
  const byBudget = slots.toSorted((a, b) => a.maxTokens - b.maxTokens);
  for (const group of groupsOf(byBudget, EVENTS_AN_APPEND)) {
    for (const [index, prompt] of (await promptsOf(job.ledger, order.opening, group)).entries()) {
      const slot = group[index]!;
      const [size, nameSize] = [bytesOf(prompt) + REQUEST_OVERHEAD_BYTES, bytesOf(slot.item) + 1];
      const isFull =
        batch.length >= limits.requests || bytes + size > limits.bytes || nameBytes + nameSize > limits.nameBytes;
      if (batch.length > 0 && (isFull || batch[0]!.maxTokens !== slot.maxTokens)) {
        yield batch;
        [batch, bytes, nameBytes] = [[], 0, 0];
      }
      batch.push({ ...slot, prompt });
      bytes += size;
      nameBytes += nameSize;
    }
  }
  if (batch.length > 0) yield batch;
}

export async function submitBatches(job: Job, plan: Plan, limits: BatchLimits = BATCH_LIMITS): Promise<void> {
  const { opening } = plan.order;
  for await (const requests of split(job, plan, limits)) {
    if (job.stop) return;
    const allowed = requests.slice(0, job.callsLeft);
    const batch = uniqueName();
    // Creating a batch cannot be repeated safely, so the intent goes first. It holds the slots; the claim shows that its writer lives.
    const intend = (state: ReadState, now: number): (Claim<'read'> & { free: Request[] }) | undefined => {
      const free = freeSlots(state, allowed, plan.planned, now);
      if (free.length === 0) return undefined;
      const slots = { items: free.map(({ item }) => item), draws: free.map(({ draw }) => draw) };
      const intent = {
        read: opening.read,
        batch,
        ...slots,
        maxTokens: free[0]!.maxTokens,
        at: new Date(now).toISOString(),
      };
      return { free, items: [], events: [{ type: 'batch.intended', ...intent }] };
    };
    await withClaim(job, readTarget(opening), batch, intend, ({ free }) => submit(job, opening, batch, free));
    if (allowed.length < requests.length) job.haltAtMaxCalls();
  }
}

const append = (job: Job, events: EventOf<'read'>[]): Promise<unknown> =>
  appendEvents(job.ledger, events, job.options.sender);

async function submit(job: Job, opening: Opening, batch: string, requests: Request[]): Promise<void> {
  const { read } = opening;
  const provider = await job.provider(opening.provider);
  const body = requests.map(({ prompt }, index) => ({ id: `${batch}-${index}`, prompt }));
  job.counts.calls += body.length;
  const created = await provider.batches!.create(body).catch((error) => provider.failureOf(error));
  if (typeof created === 'string') {
    job.throttle.streak = 0;
    await append(job, [{ type: 'batch.submitted', read, batch, providerId: created }]);
    return job.options.notify?.(
      `Submitted ${counted(body.length, 'request')} as ${created}. If this stops, run it again to collect them.`,
    );
  }
  const { status = 500, message, retryAfterMs } = created;
  // After any other failure the batch may exist, and collecting will look for it.
  if (status < 500 || status === 529) {
    job.counts.calls -= body.length;
    await append(job, [{ type: 'batch.closed', read, batch, failure: message }]);
  }
  job.haltIfFinal(provider, opening.judgeModel, created);
  if (++job.throttle.streak >= job.tries)
    job.halt('outage', `The provider takes no batch. Run it again later: ${message}`);
  await job.sleep(retryAfterMs ?? backoffMs(job.throttle.streak));
}

/** Waits for the orders' open batches, whoever submitted them, and records their results. Resolves to whether there were any. */
export async function collectBatches(job: Job, orders: Order[]): Promise<boolean> {
  const started = Date.now();
  const cancelled = new Set<string>();
  for (let [polls, failures] = [0, 0]; ; polls++) {
    const open: [Opening, OpenBatch][] = [];
    for (const { opening } of orders) {
      const { batches } = (await job.ledger.load('read', opening.read)).state.work;
      for (const batch of batches.values()) open.push([opening, batch]);
    }
    if (open.length === 0) return polls > 0;
    // A cancelled batch ends soon, with the results that were paid for. Any other is left for the next job.
    if (job.stop && job.stop.code !== 'cancelled' && job.stop.code !== 'max_calls') return true;
    if (polls > 0) {
      const wait = Math.min(30_000, 200 + (Date.now() - started) / 5);
      await (job.stop ? setTimeout(Math.min(wait, 5000)) : job.sleep(wait));
    }

    for (const [opening, batch] of open) {
      const provider = await job.provider(opening.provider);
      try {
        if (job.stop?.code === 'cancelled' && batch.providerId && !cancelled.has(batch.batch)) {
          if (!(await provider.batches!.retrieve(batch.providerId)).ended)
            await provider.batches!.cancel(batch.providerId);
          cancelled.add(batch.batch);
        }
        await advance(job, opening, provider.batches!, batch);
        failures = 0;
      } catch (error) {
        if (isLedgerError(error)) throw error;
        const { status, message } = provider.failureOf(error);
        if (classOfStatus(status) === 'transport' && ++failures < job.tries) continue;
        job.halt(
          'outage',
          `Cannot collect the batch ${batch.providerId ?? batch.batch}. Run it again later: ${message}`,
        );
        return true;
      }
    }
  }
}

async function advance(job: Job, opening: Opening, batches: Batches, open: OpenBatch): Promise<unknown> {
  const { read, batch, providerId } = open;
  const age = Date.now() - Date.parse(open.at);
  if (age > RESULTS_LAST_MS)
    return append(job, [{ type: 'batch.closed', read, batch, failure: 'Its results have expired.' }]);
  if (providerId) return (await batches.retrieve(providerId)).ended && recordResults(job, opening, batches, open);

  const submitter = (await job.ledger.load('read', read)).state.work.claims.get(batch);
  if (open.providerId || age < LANDING_MS || (submitter && isLive(submitter, Date.now()))) return;
  const found = await findSubmitted(batches, open);
  if (found === 'unknown') return;
  if (found === 'none')
    return append(job, [{ type: 'batch.closed', read, batch, failure: 'It never reached the provider.' }]);
  return append(job, [{ type: 'batch.submitted', read, batch, providerId: found.id }]);
}

/** A batch has no label. Its time and size can rule it out, and only its results can prove that it is this one. */
async function findSubmitted(
  batches: Batches,
  { batch, at, items }: OpenBatch,
): Promise<{ id: string } | 'none' | 'unknown'> {
  let answer: 'none' | 'unknown' = 'none';
  for await (const { id, createdAt, requests, ended } of batches.list()) {
    if (createdAt < Date.parse(at) - CLOCK_SKEW_MS) break;
    if (requests !== items.length) continue;
    if (!ended) answer = 'unknown';
    else {
      for await (const result of batches.results(id)) {
        if (result.id.startsWith(`${batch}-`)) return { id };
        break;
      }
    }
  }
  return answer;
}

/** A result's id is its call id, so collecting a batch again after a crash adds only what is missing. */
async function recordResults(job: Job, opening: Opening, batches: Batches, open: OpenBatch): Promise<void> {
  const { read, batch, items, draws, maxTokens } = open;
  const [{ state }, set] = [await job.ledger.load('read', read), await job.ledger.load('set', opening.set)];
  const provider = await job.provider(opening.provider);
  const awaited = new Map(items.map((item, index) => [`${batch}-${index}`, { item, draw: draws[index]!, maxTokens }]));
  const attempts: AttemptEvent[] = [];
  const take = async (id: string, answer: Answer): Promise<void> => {
    const attempt = attemptOf(opening, set.state, awaited.get(id)!, id, answer);
    awaited.delete(id);
    job.count(outcomeOf(state, attempt));
    job.counts.done += 1;
    if (answer.kind === 'failure') job.haltIfFinal(provider, opening.judgeModel, answer);
    if (attempts.push(attempt) >= EVENTS_AN_APPEND) await append(job, attempts.splice(0));
  };
  for await (const { id, answer } of batches.results(open.providerId!)) if (awaited.has(id)) await take(id, answer);
  for (const id of awaited.keys())
    await take(id, { kind: 'failure', message: 'The batch ended with no result for this request.' });
  await append(job, [...attempts, { type: 'batch.closed', read, batch }]);
}
