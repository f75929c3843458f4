import { setTimeout } from 'node:timers/promises';
import { isLedgerError } from '../../../events/errors';
import type { AttemptEvent } from '../../../events/read.events';
import { command } from '../../../projections/finding';
import { isLive } from '../../../projections/judging/slots';
import type { OpenBatch } from '../../../projections/read/work.fold';
import { classOfStatus } from '../../../projections/scoring/failures';
import { attemptOf, type Opening, outcomeOf } from '../draws';
import type { Job } from '../job';
import type { Order } from '../plan';
import type { Answer, Batches } from '../providers/provider';

const CLOCK_SKEW_MS = 10 * 60_000;
const RESULTS_LAST_MS = 29 * 24 * 3600_000;
/** A submission whose reply was lost may still be landing. */
const LANDING_MS = 2000;
const EVENTS_AN_APPEND = 1000;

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
        // Another workspace's key gets a 404 too, so only the user can say that the results are lost.
        const remedy =
          status === 404
            ? `Use the key that submitted it or, if it was deleted, pay for its slots again with ${command`close ${opening.read} --abandon-batches`}`
            : 'Run it again later';
        job.halt('outage', `Cannot collect the batch ${batch.providerId ?? batch.batch} (${message}). ${remedy}.`);
        return true;
      }
    }
  }
}

export async function abandonBatches(job: Job, read: string): Promise<void> {
  const open = [...(await job.ledger.load('read', read)).state.work.batches.keys()];
  await job.append(open.map((batch) => ({ type: 'batch.closed', read, batch, failure: 'It was abandoned.' })));
}

async function advance(job: Job, opening: Opening, batches: Batches, open: OpenBatch): Promise<unknown> {
  const { read, batch, providerId } = open;
  const age = Date.now() - Date.parse(open.at);
  if (age > RESULTS_LAST_MS)
    return job.append([{ type: 'batch.closed', read, batch, failure: 'Its results have expired.' }]);
  if (providerId) return (await batches.retrieve(providerId)).ended && recordResults(job, opening, batches, open);

  const submitter = (await job.ledger.load('read', read)).state.work.claims.get(batch);
  if (open.providerId || age < LANDING_MS || (submitter && isLive(submitter, Date.now()))) return;
  const found = await findSubmitted(batches, open);
  if (found === 'unknown') return;
  if (found === 'none')
    return job.append([{ type: 'batch.closed', read, batch, failure: 'It never reached the provider.' }]);
  return job.append([{ type: 'batch.submitted', read, batch, providerId: found.id }]);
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
    if (attempts.push(attempt) >= EVENTS_AN_APPEND) await job.append(attempts.splice(0));
  };
  for await (const { id, answer } of batches.results(open.providerId!)) if (awaited.has(id)) await take(id, answer);
  for (const id of awaited.keys())
    await take(id, { kind: 'failure', message: 'The batch ended with no result for this request.' });
  await job.append([...attempts, { type: 'batch.closed', read, batch }]);
}
