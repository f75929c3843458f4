import { LedgerError } from '../../events/errors';
import { canonicalJson } from '../../events/json';
import type { EventOf, LedgerEvent } from '../../events/vocabulary';
import { isLive } from '../../projections/judging/slots';
import type { StateOf } from '../../projections/models';
import { decide } from '../ledger/append';
import type { Job } from './job';

/** Short, because the work of a job that was killed waits this long for the next. */
const LEASE_MS = 10_000;
const RENEWAL_MS = 3000;

const CLAIMED = { read: 'slots', set: 'items' };

type Fillable = keyof typeof CLAIMED;

/** The read or the set that a job fills. */
export interface Target<Kind extends Fillable> {
  kind: Kind;
  id: string;
  /** The events that open it as the job means to. */
  opening: EventOf<Kind>[];
  /** What the stream holds in the place of each of those, if anything. */
  openedAs(state: StateOf<Kind>): (object | undefined)[];
}

export interface Claim<Kind extends Fillable> {
  items: string[];
  /** Stored together with the claim. */
  events?: EventOf<Kind>[];
}

/** The opening events that are not stored yet. Another job may have stored its own since this one was checked. */
function unopened<Kind extends Fillable>(target: Target<Kind>, state: StateOf<Kind>): EventOf<Kind>[] {
  const { kind, id, opening } = target;
  const stored = target.openedAs(state);
  if (stored.some((event, index) => event && canonicalJson(event) !== canonicalJson(opening[index]))) {
    throw new LedgerError(
      'conflict',
      `Another job has opened the ${kind} ${id} with other settings. Give the same ones, or choose another ${kind}.`,
    );
  }
  return opening.filter((_, index) => !stored[index]);
}

export const open = <Kind extends Fillable>({ ledger, options }: Job, target: Target<Kind>): Promise<unknown> =>
  decide(ledger, target.kind, target.id, (state) => unopened(target, state), options.sender);

/**
 * Claims what `choose` picks from the target's latest state, and holds it for as long as `work` runs.
 * `work` awaits `ensureOpen` before it stores an answer, so that none lands under another job's settings.
 * `name` must be unique to the caller. Claims that have lapsed are put on record as such.
 */
export async function withClaim<Kind extends Fillable, Chosen extends Claim<Kind>>(
  job: Job,
  target: Target<Kind>,
  name: string,
  choose: (state: StateOf<Kind>, now: number) => Chosen | undefined,
  work: (chosen: Chosen, ensureOpen: () => Promise<unknown>) => Promise<void>,
): Promise<void> {
  const { kind, id } = target;
  let chosen: Chosen | undefined;
  let opened: Promise<unknown> | undefined;
  const event = (what: 'claimed' | 'released', fields: object): EventOf<Kind> & LedgerEvent =>
    ({ type: `${CLAIMED[kind]}.${what}`, [kind]: id, claim: name, ...fields }) as never;
  const lease = (): ReturnType<typeof event> =>
    event('claimed', { items: chosen!.items, until: new Date(Date.now() + LEASE_MS).toISOString() });
  const claim = (state: StateOf<Kind>): EventOf<Kind>[] => {
    const now = Date.now();
    if (unopened(target, state).length === 0) opened = Promise.resolve();
    if (!(chosen = choose(state, now))) return [];
    const lapsed = [...(state as StateOf<Fillable>).work.claims].filter(([, held]) => !isLive(held, now));
    return [...lapsed.map(([claim]) => event('released', { claim, lapsed: true })), lease(), ...(chosen.events ?? [])];
  };
  await decide(job.ledger, kind, id, claim, job.options.sender);
  if (!chosen) return;

  // If the log cannot be reached, the work meets that too.
  const renewal = setInterval(() => void job.append([lease()]).catch(() => undefined), RENEWAL_MS);
  try {
    await work(chosen, () => (opened ??= open(job, target)));
  } finally {
    clearInterval(renewal);
    await job.append([event('released', {})]);
  }
}
