import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { LedgerEvent } from '../../events/vocabulary';
import { counted } from '../../projections/finding';
import { classOfStatus } from '../../projections/scoring/failures';
import { backoff, pause } from '../backoff';
import { appendEvents } from '../ledger/append';
import type { Ledger } from '../ledger/ledger';
import { DEFAULTS } from './defaults';
import { type Answer, connect, type Environment, type Failure, type Prompt, type Provider } from './providers/provider';
import { localPace, type Pace, Throttle } from './throttle';

/** How a job calls. None of it is part of the instrument. */
export interface CallSettings {
  concurrency?: number;
  retries?: number;
  maxCalls?: number;
  callsPerMinute?: number;
  /** Unset, a job has a pilot if it is large. */
  pilot?: boolean;
  batch?: boolean;
  /** The URL of a Redis whose workers make the calls. */
  queue?: string;
}

export interface JobOptions extends CallSettings {
  sender?: string;
  environment?: Environment;
  throttle?: Throttle;
  pace?: Pace;
  /** Told of what is worth saying while the job runs. */
  notify?: (message: string) => void;
}

/** Why a job ended before its work did. */
export interface Stop {
  code: 'rejected' | 'spend_cap' | 'outage' | 'pilot_failed' | 'max_calls' | 'cancelled' | 'interrupted' | 'failed';
  message: string;
}

export interface CallCounts {
  calls: number;
  /** Slots or generations whose last call has been made. */
  done: number;
  /** What became of the calls. */
  outcomes: Record<string, number>;
}

/** Stores an answer durably and names its outcome. */
export type Recorder = (answer: Answer) => Promise<string>;

const LONGEST_WAIT_MS = 15 * 60_000;
const OUTAGE_STREAK = 50;
const TRIES_TO_CONNECT = 3;

export const uniqueName = (): string => randomBytes(8).toString('hex');

export const backoffMs = backoff(250, 30_000);

/** One run of judge, close, rejudge or generate. It holds nothing that the log cannot give back. */
export class Job {
  readonly id: string = uniqueName();
  readonly counts: CallCounts = { calls: 0, done: 0, outcomes: {} };
  /** Slots or generations in all, as far as is known. */
  total = 0;
  stop?: Stop;
  readonly throttle: Throttle;
  readonly tries: number;
  private readonly pace: Pace;
  private readonly stopping = new AbortController();
  private readonly providers = new Map<string, Promise<Provider>>();

  constructor(
    readonly ledger: Ledger,
    readonly options: JobOptions = {},
  ) {
    this.throttle = options.throttle ?? new Throttle(options.concurrency ?? DEFAULTS.concurrency);
    this.pace = options.pace ?? localPace();
    this.tries = 1 + (options.retries ?? DEFAULTS.retries);
    setMaxListeners(0, this.stopping.signal);
  }

  get callsLeft(): number {
    return (this.options.maxCalls ?? Infinity) - this.counts.calls;
  }

  /** No further call starts. Those in flight are paid for, so they are awaited and recorded. */
  halt(code: Stop['code'], message: string): undefined {
    this.stop ??= { code, message };
    this.stopping.abort();
  }

  haltAtMaxCalls(): undefined {
    return this.halt(
      'max_calls',
      `Stopped at the limit of ${counted(this.options.maxCalls!, 'call')}. Run it again to go on.`,
    );
  }

  /** Stops the job where no retry can mend a failure. */
  haltIfFinal({ keyName, urlName }: Provider, model: string, { status, message, spendCap }: Failure): void {
    if (spendCap) return this.halt('spend_cap', `The account has reached its spend limit: ${message}`);
    if (classOfStatus(status) === 'transport') return;
    const causes: Record<number, string> = {
      401: `The provider refused the key in ${keyName}`,
      404: `The provider knows no model ${JSON.stringify(model)}, or ${urlName} is wrong`,
    };
    this.halt('rejected', `${causes[status!] ?? 'The provider rejected a request'}: ${message}`);
  }

  /** Ends early if the job stops. */
  async sleep(ms: number): Promise<void> {
    if (ms > 0) await pause(ms, this.stopping.signal);
  }

  append(events: LedgerEvent[]): Promise<unknown> {
    return appendEvents(this.ledger, events, this.options.sender);
  }

  provider(name: string): Promise<Provider> {
    if (!this.providers.has(name)) this.providers.set(name, connect(name, this.options.environment ?? process.env));
    return this.providers.get(name)!;
  }

  count(outcome: string, calls = 1): void {
    this.counts.outcomes[outcome] = (this.counts.outcomes[outcome] ?? 0) + calls;
  }

  /** Calls until an answer is no transport error or the tries are spent, and records every call. */
  ask(provider: Provider, prompt: Prompt, tries: number, record: Recorder): Promise<void> {
    return this.throttle.inLane(async () => {
      for (let attempt = 1; !this.stop; attempt++) {
        const answer = await this.throttle.call(() => this.call(provider, prompt));
        if (!answer) return;
        const outcome = await record(answer).catch((error) => {
          // Going on would pay for answers that cannot be kept.
          this.halt('failed', 'An answer could not be recorded.');
          throw error;
        });
        this.count(outcome);
        if (answer.kind === 'failure') this.haltIfDown(provider, answer, attempt, tries);
        if (answer.kind === 'reply' || attempt >= tries) return void (this.counts.done += 1);
        await this.backOff(answer, attempt);
      }
    });
  }

  private async call(provider: Provider, prompt: Prompt): Promise<Answer | undefined> {
    if (this.stop) return undefined;
    const wait = await this.pace.book(60_000 / (this.options.callsPerMinute ?? Infinity));
    if (wait === undefined) return this.halt('interrupted', 'The job is no longer on the queue.');
    await this.sleep(wait);
    if (this.stop) return undefined;
    if (this.callsLeft <= 0) return this.haltAtMaxCalls();
    this.counts.calls += 1;
    try {
      return await provider.call(prompt);
    } catch (error) {
      const failure = provider.failureOf(error);
      this.haltIfFinal(provider, prompt.model, failure);
      // A rate limit is on the account, so it holds for every call and every worker.
      if (failure.status === 429 && failure.retryAfterMs! <= LONGEST_WAIT_MS)
        await this.pace.hold(failure.retryAfterMs!);
      return failure;
    }
  }

  private haltIfDown(
    { urlName }: Provider,
    { message, retryAfterMs = 0 }: Failure,
    attempt: number,
    tries: number,
  ): void {
    const { reached, streak } = this.throttle;
    if (!reached && attempt >= TRIES_TO_CONNECT) {
      this.halt('outage', `The provider does not answer. Check ${urlName} and the network: ${message}`);
    } else if (attempt >= tries && streak >= OUTAGE_STREAK) {
      this.halt('outage', `${streak} calls in a row failed. Run it again later: ${message}`);
    } else if (retryAfterMs > LONGEST_WAIT_MS) {
      this.halt('outage', `The provider asks for a wait of ${Math.ceil(retryAfterMs / 60_000)} minutes: ${message}`);
    }
  }

  /** While other calls get replies, one slot's bad luck is no reason for a long wait. */
  private backOff({ retryAfterMs }: Failure, attempt: number): Promise<void> {
    const failures = Math.min(attempt, this.throttle.streak + 1);
    return this.sleep(retryAfterMs === undefined ? backoffMs(failures) : retryAfterMs * (1 + Math.random() / 4));
  }
}

/** As Promise.all, but a failure is thrown only once the rest have ended, so that no paid answer is left behind. */
export async function allEnded(work: Promise<unknown>[]): Promise<void> {
  const failure = (await Promise.allSettled(work)).find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}
