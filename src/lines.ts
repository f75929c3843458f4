import { isUtf8 } from 'node:buffer';

export interface Line {
  /** From 1. */
  number: number;
  /** Empty where there is a fault. */
  text: string;
  fault?: 'too_long' | 'not_utf8';
}

export type Bytes = AsyncIterable<Buffer> | Iterable<Buffer>;

const NEWLINE = 0x0a;
const BYTES_A_BATCH = 256 * 1024;
const LINES_A_BATCH = 1000;

/** The non-blank lines of a stream, in batches. An overlong line is skipped without being held, and the rest go on. */
export async function* linesOf(source: Bytes, longestBytes: number): AsyncGenerator<Line[]> {
  let carried: Buffer[] = [];
  let carriedBytes = 0;
  let number = 0;
  let batch: Line[] = [];

  const finishLine = (bytes: Buffer, start: number, end: number): void => {
    number += 1;
    if (carriedBytes + end - start > longestBytes) batch.push({ number, text: '', fault: 'too_long' });
    else if (carriedBytes === 0) addLine(batch, number, bytes, start, end);
    else addLine(batch, number, Buffer.concat([...carried, bytes.subarray(start, end)]), 0, carriedBytes + end - start);
    if (carriedBytes > 0) [carried, carriedBytes] = [[], 0];
  };

  for await (const bytes of source) {
    let [start, batchStart] = [0, 0];
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, (start = end + 1))) {
      finishLine(bytes, start, end);
      if (batch.length === 0 || (batch.length < LINES_A_BATCH && end - batchStart < BYTES_A_BATCH)) continue;
      yield batch;
      [batch, batchStart] = [[], end];
    }
    carriedBytes += bytes.length - start;
    if (start < bytes.length && carriedBytes <= longestBytes) carried.push(bytes.subarray(start));
    if (batch.length > 0) yield batch;
    batch = [];
  }
  finishLine(Buffer.alloc(0), 0, 0);
  if (batch.length > 0) yield batch;
}

function addLine(batch: Line[], number: number, bytes: Buffer, start: number, end: number): void {
  // Trimming also drops a byte-order mark and a carriage return.
  const text = end > start ? bytes.toString('utf8', start, end).trim() : '';
  const wasMangled = text.includes('\ufffd') && !isUtf8(bytes.subarray(start, end));
  if (wasMangled) batch.push({ number, text: '', fault: 'not_utf8' });
  else if (text !== '') batch.push({ number, text });
}
