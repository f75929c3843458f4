import { promisify } from 'node:util';
import { crc32, deflate, deflateSync, inflateSync } from 'node:zlib';
import { LedgerError, messageOf } from '../../events/errors';
import type { LedgerEvent } from '../../events/vocabulary';
import { giveWay } from '../give-way';
import type { Chunk, EventLog, LogEntry } from './event-log';

// A body is a JSON array with one record a line, so it can be parsed in one call or split without parsing.
// It is in zlib's format or, if it is short, plain and followed by its CRC-32. Either way damage shows.
const SEPARATOR = ',\n';
const OPENING_BRACKET = 0x5b;

/** Below this, setting zlib up costs more than all the rest of an append, and saves little. */
const PLAIN_CHARACTERS = 1024;

/** Below this, a trip to the thread pool costs more than the compression. */
const INLINE_DEFLATE_CHARACTERS = 32 * 1024;
const deflateInPool = promisify(deflate);

export async function packRecords(records: string[]): Promise<Buffer> {
  const text = `[${records.join(SEPARATOR)}]`;
  if (text.length >= INLINE_DEFLATE_CHARACTERS) return deflateInPool(text, { level: 1, chunkSize: 128 * 1024 });
  if (text.length >= PLAIN_CHARACTERS) return deflateSync(text, { level: 1, memLevel: 5, chunkSize: text.length });
  const body = Buffer.from(`${text}....`);
  body.writeUInt32BE(crc32(body.subarray(0, -4)), body.length - 4);
  return body;
}

function bytesOf(body: Buffer): Buffer {
  if (body[0] !== OPENING_BRACKET) return inflateSync(body, { chunkSize: Math.max(1024, body.length * 8) });
  const bytes = body.subarray(0, -4);
  if (crc32(bytes) !== body.readUInt32BE(bytes.length)) throw new Error('incorrect data check');
  return bytes;
}

function unpack<T>(chunk: Chunk, read: (text: string) => T): T {
  try {
    return read(bytesOf(chunk.body).toString());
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
