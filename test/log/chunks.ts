import { createCipheriv, createHash } from 'node:crypto';
import type { Chunk, EventLog, LogEntry } from '../../src/log/event-log';
import { openLog } from '../../src/log/open-log';

const sha256 = (...parts: (string | Buffer)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');

/** Incompressible, and the same for the same seed. */
export const noise = (bytes: number, seed = '') =>
  createCipheriv('aes-128-ctr', sha256(seed).slice(0, 16), Buffer.alloc(16)).update(Buffer.alloc(bytes));

export const chunk = (stream: string, sequence: number, body: string | Buffer = `${stream} ${sequence}`): Chunk => ({
  stream,
  sequence,
  revision: 3 * (sequence + 1),
  head: sha256(stream, String(sequence), body),
  body: Buffer.from(body),
});

/** Comparing or printing megabytes byte by byte takes jest minutes. */
export const digests = (chunks: Chunk[]) => chunks.map((each) => ({ ...each, body: sha256(each.body) }));

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export const label = ({ stream, sequence }: LogEntry | Chunk) => `${stream}#${sequence}`;

export async function follow(log: EventLog, position: string | null = null, limit = 100): Promise<LogEntry[]> {
  const entries: LogEntry[] = [];
  for (;;) {
    const page = await log.readAll(entries.at(-1)?.position ?? position, limit);
    if (page.length === 0) return entries;
    entries.push(...page);
  }
}

/** Gives an `openLog` whose logs are closed after each test. */
export function closingOpener() {
  const opened: EventLog[] = [];
  afterEach(() => Promise.all(opened.splice(0).map((log) => log.close())));
  return async (location: string, create = true) => {
    const log = await openLog(location, { create });
    opened.push(log);
    return log;
  };
}

/** The error that a call must fail with, checked to be one line for a user. */
export async function failureOf(call: Promise<unknown>) {
  const error = await call.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ name: 'LedgerError', message: expect.stringMatching(/^.+$/) });
  return { code: error.code as string, message: error.message as string };
}
