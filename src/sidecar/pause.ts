import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../events/errors';
import type { Say } from './spool';

/** Waits, or stops waiting once `signal` aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  setTimeout(ms, undefined, { signal }).catch(() => undefined);

/** Repeats background work until `stop`. A failure is told once and never ends it, so it cannot harm the job. */
export async function repeat(everyMs: number, stop: AbortSignal, say: Say, work: () => Promise<void>): Promise<void> {
  let told: string | undefined;
  while (!stop.aborted) {
    await work().catch((error) => messageOf(error) !== told && say((told = messageOf(error))));
    await pause(everyMs, stop);
  }
}
