import { NO_BYTES, NO_INTEGERS, NO_REALS, NO_SHORTS, NONE, type Rows } from '../compact/columns';

/** One row per attempt, in log order, in at most 24 bytes. Objects would take several times that. */
export interface AttemptColumns extends Rows {
  revision: Int32Array;
  draw: Uint16Array;
  /** A position in OUTCOMES. */
  outcome: Uint8Array;
  /** Means something only where the outcome is `kept`. */
  score: Float64Array;
  /** 1 where the score came without the reply. */
  imported: Uint8Array;
  /** One more than the position, in the read's `texts`, of the hash that the attempt carried, or 0. */
  text: Int32Array;
  /** The same item's next attempt, or NONE. */
  next: Int32Array;
}

export const noAttempts = (): AttemptColumns => ({
  count: 0,
  revision: NO_INTEGERS,
  draw: NO_SHORTS,
  outcome: NO_BYTES,
  score: NO_REALS,
  imported: NO_BYTES,
  text: NO_INTEGERS,
  next: NO_INTEGERS,
});

/** One row per item, in order of first attempt. */
export interface ItemColumns extends Rows {
  /** A position in the read's `questions`, or NONE. */
  question: Int32Array;
  firstAttempt: Int32Array;
  lastAttempt: Int32Array;
}

export const noItems = (): ItemColumns => ({
  count: 0,
  question: NO_INTEGERS,
  firstAttempt: NO_INTEGERS,
  lastAttempt: NO_INTEGERS,
});

/** NONE for an item that the read does not hold, such as one of its set that awaits an attempt. */
export const firstAttemptOf = ({ count, firstAttempt }: ItemColumns, item: number): number =>
  item >= 0 && item < count ? firstAttempt[item]! : NONE;
