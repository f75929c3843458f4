import { Readable } from 'node:stream';
import {
  type AllStreamRecordedEvent,
  BACKWARDS,
  binaryEvent,
  END,
  type EventData,
  eventTypeFilter,
  jsonEvent,
  NO_STREAM,
  type Position,
  type ReadStreamOptions,
  type RecordedEvent,
  START,
  StreamNotFoundError,
  WrongExpectedVersionError,
} from '@eventstore/db-client';
import { LedgerError } from '../../events/errors';
import { sha256 } from '../../events/json';
import { MEBIBYTE } from '../../events/limits';
import { type Chunk, type EventLog, FORMAT_VERSION, type LogEntry } from './event-log';
import { EventStoreConnection } from './eventstore-connection';
import { eventStoreSettings, type EventStoreSettings } from './eventstore-settings';
import { type ConnectionString, noLedger } from './location';
import { newerLedger } from './migrations';

/** The server takes 1 MiB an append. The margin is for the entry. */
const PART_BYTES = MEBIBYTE - 64 * 1024;
const EVENTS_PER_CHUNK = 2;
const CONCURRENT_APPENDS = 32;
const ON_LEADER = { requiresLeader: true };

/** `parts` are the hashes of the pieces of a large body that follow the first. */
type EntryData = { revision: number; head: string; parts: string[] };

/** The server knows a resent append by its ids alone, so an id must stand for the content. */
const idFrom = (hash: string): string => hash.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-5$3-8$4-$5');

const positionText = ({ commit, prepare }: Position): string => `${commit}/${prepare}`;

function parsePosition(text: string): Position {
  const [commit, prepare] = text.split('/').map(BigInt);
  return { commit: commit!, prepare: prepare! };
}

/**
 * A chunk is two events in one append: its body, then a small entry. Followers subscribe to the entries alone, so
 * they download no bodies. What a body holds beyond one append is stored beforehand, in streams named by content
 * hash, and counts for nothing until an entry names it.
 */
export class EventStoreLog implements EventLog {
  private readonly connection: EventStoreConnection;
  private readonly prefix: string;
  /** A stretch of `$all` known to hold only the server's own events and other people's, so it is searched once. */
  private barren?: { after: string | null; through: string };

  private constructor(private readonly settings: EventStoreSettings) {
    this.connection = new EventStoreConnection(settings);
    this.prefix = settings.prefix;
  }

  static async open(server: ConnectionString, create: boolean): Promise<EventStoreLog> {
    const log = new EventStoreLog(eventStoreSettings(server));
    try {
      await log.checkFormat(create);
      return log;
    } catch (error) {
      await log.close();
      throw error;
    }
  }

  append(chunks: Chunk[]): Promise<boolean[]> {
    return Readable.from(chunks)
      .map((chunk: Chunk) => this.appendChunk(chunk), { concurrency: CONCURRENT_APPENDS })
      .toArray();
  }

  async readStream(stream: string, fromSequence: number, limit: number): Promise<Chunk[]> {
    const events = await this.read(`${this.prefix}-${stream}`, {
      fromRevision: BigInt(fromSequence * EVENTS_PER_CHUNK),
      maxCount: BigInt(limit * EVENTS_PER_CHUNK),
    });
    const chunks: Chunk[] = [];
    for (let index = 0; index < events.length; index += EVENTS_PER_CHUNK) {
      const [body, entry] = [events[index]!, events[index + 1]];
      if (body.type !== `${this.prefix}:body` || entry?.type !== `${this.prefix}:entry`) throw this.damaged(stream);
      const pieces = [body.data as Uint8Array];
      for (const hash of (entry.data as EntryData).parts) {
        const [part] = await this.read(`${this.prefix}:part-${hash}`, { maxCount: 1 });
        if (!part) throw this.damaged(stream);
        pieces.push(part.data as Uint8Array);
      }
      chunks.push({ ...this.entryOf(entry), body: Buffer.concat(pieces) });
    }
    return chunks;
  }

  async readAll(position: string | null, limit: number): Promise<LogEntry[]> {
    const start = this.barren?.after === position ? this.barren.through : position;
    const end = await this.lastPosition();
    if (end === undefined || end === start) return [];
    const entries = await this.catchUp(start, end, limit);
    const after = entries.at(-1)?.position ?? position;
    // Entries that arrived meanwhile lie beyond `end`.
    const shortOfEnd = after === null || parsePosition(after).commit < parsePosition(end).commit;
    if (entries.length < limit && shortOfEnd) this.barren = { after, through: end };
    return entries;
  }

  async close(): Promise<void> {
    this.connection.close();
  }

  private async checkFormat(create: boolean): Promise<void> {
    const name = `${this.prefix}:format`;
    const [latest] = await this.read(name, { direction: BACKWARDS, fromRevision: END, maxCount: 1 });
    if (latest) {
      const { version } = latest.data as { version: number };
      if (version > FORMAT_VERSION) throw newerLedger(version, FORMAT_VERSION);
      return;
    }
    if (!create) throw noLedger(this.settings.shown);
    const id = idFrom(sha256(`${name} ${FORMAT_VERSION}`));
    const created = await this.write(name, 0, [jsonEvent({ id, type: name, data: { version: FORMAT_VERSION } })]);
    if (!created) await this.checkFormat(false);
  }

  private async appendChunk({ stream, sequence, revision, head, body }: Chunk): Promise<boolean> {
    const parts: string[] = [];
    for (let start = PART_BYTES; start < body.length; start += PART_BYTES) {
      const data = body.subarray(start, start + PART_BYTES);
      const hash = sha256(data);
      const type = `${this.prefix}:part`;
      await this.write(`${type}-${hash}`, 0, [binaryEvent({ id: idFrom(hash), type, data })]);
      parts.push(hash);
    }
    return this.write(`${this.prefix}-${stream}`, sequence * EVENTS_PER_CHUNK, [
      binaryEvent({ id: idFrom(sha256(head)), type: `${this.prefix}:body`, data: body.subarray(0, PART_BYTES) }),
      jsonEvent({ id: idFrom(head), type: `${this.prefix}:entry`, data: { revision, head, parts } }),
    ]);
  }

  /** Appends to a stream that holds exactly `length` events, and answers whether these events are now next in it. */
  private write(name: string, length: number, events: EventData[]): Promise<boolean> {
    const expectedRevision = length === 0 ? NO_STREAM : BigInt(length - 1);
    return this.connection.run(async (client) => {
      try {
        await client.appendToStream(name, events, { ...ON_LEADER, expectedRevision });
        return true;
      } catch (error) {
        if (error instanceof WrongExpectedVersionError) return false;
        throw error;
      }
    });
  }

  private read(name: string, options: ReadStreamOptions): Promise<RecordedEvent[]> {
    return this.connection.run(async (client, progress) => {
      const events: RecordedEvent[] = [];
      try {
        for await (const { event } of client.readStream(name, { ...ON_LEADER, ...options })) {
          events.push(event!);
          progress();
        }
      } catch (error) {
        if (!(error instanceof StreamNotFoundError)) throw error;
      }
      return events;
    });
  }

  private lastPosition(): Promise<string | undefined> {
    return this.connection.run(async (client) => {
      let last: string | undefined;
      const events = client.readAll({ ...ON_LEADER, direction: BACKWARDS, fromPosition: END, maxCount: 1 });
      for await (const { event } of events) last = positionText(event!.position);
      return last;
    });
  }

  /** Follows a subscription from `start` until it reaches `end` or has caught up. After a drop it goes on from where it was. */
  private async catchUp(start: string | null, end: string, limit: number): Promise<LogEntry[]> {
    const entries: LogEntry[] = [];
    await this.connection.run(async (client, progress) => {
      const from = entries.at(-1)?.position ?? start;
      const subscription = client.subscribeToAll({
        ...ON_LEADER,
        fromPosition: from === null ? START : parsePosition(from),
        filter: eventTypeFilter({ prefixes: [`${this.prefix}:entry`], checkpointReached: progress }),
      });
      // The signal overtakes buffered events, so it is put in line behind them.
      subscription.on('caughtUp', () => (subscription as unknown as Readable).push({}));
      try {
        for await (const { event } of subscription) {
          if (!event) return;
          const position = positionText(event.position);
          entries.push({ ...this.entryOf(event), position });
          if (position === end || entries.length >= limit) return;
          progress();
        }
        throw new Error('the server ended the subscription');
      } finally {
        await subscription.unsubscribe();
      }
    });
    return entries;
  }

  private entryOf(event: RecordedEvent | AllStreamRecordedEvent): Omit<Chunk, 'body'> {
    const { revision, head } = event.data as EntryData;
    const sequence = Math.floor(Number(event.revision) / EVENTS_PER_CHUNK);
    return { stream: event.streamId.slice(this.prefix.length + 1), sequence, revision, head };
  }

  private damaged(stream: string): LedgerError {
    return new LedgerError(
      'corrupt',
      `The stream ${stream} at ${this.settings.shown} lacks part of a chunk, or holds an event that the ledger did not write.`,
    );
  }
}
