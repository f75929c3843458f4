import { sha256 } from './json';

/** What the first event of every stream is chained to. */
export const GENESIS: string = '0'.repeat(64);

/** A sender's name holds no quote, so a record splits without being parsed. */
export const SENDER_NAME = /^[\w.@-]{1,64}$/;

let last = { recordedAt: NaN, sender: '', opening: '' };

/** An event as the log holds it: the canonical JSON of `[recordedAt, sender, event]`. */
export function recordOf(recordedAt: number, sender: string, json: string): string {
  // The records of a chunk begin alike. Joined, that beginning is one piece for V8 to copy, and not five.
  if (recordedAt !== last.recordedAt || sender !== last.sender)
    last = { recordedAt, sender, opening: ['[', recordedAt, ',"', sender, '",'].join('') };
  return `${last.opening}${json}]`;
}

export const chainHash = (previous: string, record: string): string => sha256(previous + record);

export interface RecordParts {
  /** Milliseconds since 1970. */
  recordedAt: number;
  sender: string;
  json: string;
}

export function splitRecord(record: string): RecordParts {
  const timeEnd = record.indexOf(',');
  const senderEnd = record.indexOf('"', timeEnd + 2);
  return {
    recordedAt: Number(record.slice(1, timeEnd)),
    sender: record.slice(timeEnd + 2, senderEnd),
    json: record.slice(senderEnd + 2, -1),
  };
}
