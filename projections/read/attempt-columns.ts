/**
 * One entry per attempt, in log order, in 24 bytes. Objects would take several times that.
 * The columns have room to grow: only their first `count` entries mean anything.
 */
export interface AttemptColumns {
  count: number;
  revision: Int32Array;
  draw: Uint16Array;
  /** A position in OUTCOMES. */
  outcome: Uint8Array;
  /** Means something only where the outcome is `kept`. */
  score: Float64Array;
  /** 1 where the score came without the reply. */
  imported: Uint8Array;
  /** The number that the read's `texts` gives to the hash that the attempt carried. */
  text: Int32Array;
  /** The same item's next attempt. */
  next: Int32Array;
}

export const emptyColumns = (room = 8): AttemptColumns => ({
  count: 0,
  revision: new Int32Array(room),
  draw: new Uint16Array(room),
  outcome: new Uint8Array(room),
  score: new Float64Array(room),
  imported: new Uint8Array(room),
  text: new Int32Array(room),
  next: new Int32Array(room),
});

/** Growing has a fixed cost, so short columns grow in long strides. */
const LONG = 1024;

/** Makes room for one more attempt, and returns its position. */
export function addEntry(attempts: AttemptColumns): number {
  if (attempts.count === attempts.draw.length) {
    const { count, ...columns } = emptyColumns(attempts.count < LONG ? 12 * attempts.count : 2 * attempts.count);
    for (const [name, column] of Object.entries(columns)) column.set(attempts[name as keyof typeof columns]);
    Object.assign(attempts, columns);
  }
  return attempts.count++;
}
