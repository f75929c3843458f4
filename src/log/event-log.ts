/** Consecutive events of one stream, stored as one unit. An engine never looks inside `body`. */
export interface Chunk {
  stream: string;
  /** How many chunks of the stream come before it. */
  sequence: number;
  /** How many events the stream holds with it. */
  revision: number;
  /** The chain hash of its last event, in hex. */
  head: string;
  body: Buffer;
}

/** A chunk's place in the whole log. `position` means something only to the engine that gave it. */
export type LogEntry = Omit<Chunk, 'body'> & { position: string };

/** The version of chunks, the chain and the events in them. A log with a higher one is refused. */
export const FORMAT_VERSION = 1;

/** All that the ledger asks of a database. test/log/conformance.ts holds every engine to it. */
export interface EventLog {
  /**
   * Stores each chunk whose stream holds exactly `sequence` chunks, and answers chunk by chunk whether it did.
   * A chunk is stored whole or not at all, and durably before the answer. Takes at most one chunk per stream.
   * If it throws, any of the chunks may have been stored.
   */
  append(chunks: Chunk[]): Promise<boolean[]>;

  /** Up to `limit` chunks of a stream from `fromSequence` on, in order. Fewer only where the stream ends. */
  readStream(stream: string, fromSequence: number, limit: number): Promise<Chunk[]>;

  /**
   * The next entries after `position`, or from the start for null, `limit` at most; fewer only at the head.
   * Following the positions to the head meets every chunk acknowledged before the call, each stream's in order.
   */
  readAll(position: string | null, limit: number): Promise<LogEntry[]>;

  close(): Promise<void>;
}
