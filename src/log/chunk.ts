import { LedgerError, messageOf } from '../../events/errors';
import type { LedgerEvent } from '../../events/vocabulary';
import { giveWay } from '../give-way';
import { fromBody, toBody } from './body';
import type { Chunk, EventLog, LogEntry } from './event-log';

// The text of a chunk is a JSON array with one record a line, so it can be parsed in one call or split without parsing.
const SEPARATOR = ',\n';

export const packRecords = (records: string[]): Promise<Buffer> => toBody(Buffer.from(`[${records.join(SEPARATOR)}]`));

function unpack<T>(chunk: Chunk, read: (text: string) => T): T {
  try {
    return read(fromBody(chunk.body).toString());
  } catch (error) {
    const place = `Stream ${chunk.stream} is damaged in chunk ${chunk.sequence}`;
    throw new LedgerError('corrupt', `${place}: ${messageOf(error)}. Restore the ledger from a backup.`);
  }
}

export const recordsOf = (chunk: Chunk): string[] => unpack(chunk, (text) => text.slice(1, -1).split(SEPARATOR));

export const eventsOf = (chunk: Chunk): [recordedAt: number, sender: string, event: LedgerEvent][] =>
  unpack(chunk, JSON.parse);

const PAGE_BYTES = 1024 * 1024;

/** A stream's chunks, in pages sized to how large they turn out to be. Other work gets a turn along the way. */
export async function* chunksOf(log: EventLog, stream: string, fromSequence = 0): AsyncGenerator<Chunk> {
  for (let sequence = fromSequence, limit = 8; ;) {
    const page = await log.readStream(stream, sequence, limit);
    let pageBytes = 0;
    for (const chunk of page) {
      if (chunk.sequence !== sequence) {
        throw new LedgerError('corrupt', `Stream ${stream} is missing chunk ${sequence}. Restore it from a backup.`);
      }
      yield chunk;
      sequence += 1;
      pageBytes += chunk.body.length;
      await giveWay();
    }
    if (page.length < limit) return;
    limit = pageBytes < PAGE_BYTES ? Math.min(2 * limit, 512) : 8;
  }
}

const ENTRIES_A_PAGE = 1000;

export async function* entriesOf(log: EventLog, position: string | null = null): AsyncGenerator<LogEntry> {
  for (;;) {
    const page = await log.readAll(position, ENTRIES_A_PAGE);
    if (page.length === 0) return;
    yield* page;
    await giveWay();
    position = page.at(-1)!.position;
  }
}

/** The last entry of every stream, by the log itself rather than any read model, in order of first appearance. */
export async function headsOf(log: EventLog): Promise<Map<string, LogEntry>> {
  const heads = new Map<string, LogEntry>();
  for await (const entry of entriesOf(log)) heads.set(entry.stream, entry);
  return heads;
}
