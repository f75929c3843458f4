import type { EventOf } from '../../events/vocabulary';
import type { ReadState } from '../../projections/read/read.fold';
import { appendEvents, decide } from '../ledger/append';
import type { Job } from './job';

/** Short, because the work of a job that was killed waits this long for the next. */
const LEASE_MS = 10_000;
const RENEWAL_MS = 3000;

export interface Claim {
  items: string[];
  /** Stored together with the claim. */
  events?: EventOf<'read'>[];
}

/**
 * Claims what `choose` picks from the read's latest state, and holds it for as long as `work` runs.
 * `name` must be unique to the caller. Claims that have lapsed are put on record as such.
 */
export async function withClaim<Chosen extends Claim>(
  { ledger, options: { sender } }: Job,
  read: string,
  name: string,
  choose: (state: ReadState, now: number) => Chosen | undefined,
  work: (chosen: Chosen) => Promise<void>,
): Promise<void> {
  let chosen: Chosen | undefined;
  const lease = (): EventOf<'read'> => {
    const until = new Date(Date.now() + LEASE_MS).toISOString();
    return { type: 'slots.claimed', read, claim: name, items: chosen!.items, until };
  };
  const claim = (state: ReadState): EventOf<'read'>[] => {
    const now = Date.now();
    if (!(chosen = choose(state, now))) return [];
    const lapsed = [...state.work.claims].filter(([, { until }]) => Date.parse(until) <= now);
    const releases = lapsed.map(([claim]) => ({ type: 'slots.released' as const, read, claim, lapsed: true }));
    return [...releases, lease(), ...(chosen.events ?? [])];
  };
  await decide(ledger, 'read', read, claim, sender);
  if (!chosen) return;

  // If the log cannot be reached, the work meets that too.
  const renewal = setInterval(() => void appendEvents(ledger, [lease()], sender).catch(() => undefined), RENEWAL_MS);
  try {
    await work(chosen);
  } finally {
    clearInterval(renewal);
    await appendEvents(ledger, [{ type: 'slots.released', read, claim: name }], sender);
  }
}
