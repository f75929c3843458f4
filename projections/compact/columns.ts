export type Column = Uint8Array | Uint16Array | Int32Array | Float64Array;

/** Rows held as a column for each field. The columns have room to grow: only their first `count` entries mean anything. */
export interface Rows {
  count: number;
}

/** No position. */
export const NONE = -1;

// Shared by all that are empty, since most streams never use some of their columns.
export const NO_BYTES: Uint8Array = new Uint8Array(0);
export const NO_SHORTS: Uint16Array = new Uint16Array(0);
export const NO_INTEGERS: Int32Array = new Int32Array(0);
export const NO_REALS: Float64Array = new Float64Array(0);

/** Growing has a fixed cost while a column is short. Once it is long, its room takes no memory until it is written. */
const strideAt = (length: number): number => (length < 64 ? 8 : length < 1024 || length >= 1024 * 1024 ? 4 : 2);

/** The column, or a longer copy if it cannot hold `length` entries. */
export function withRoom<Kind extends Column>(column: Kind, length: number): Kind {
  if (length <= column.length) return column;
  const room = Math.max(8, length, strideAt(column.length) * column.length);
  const longer = new (column.constructor as new (length: number) => Kind)(room);
  longer.set(column);
  return longer;
}

/** Makes room for one more row, all zeros, and returns its position. `sample` is any of the columns. */
export function addRow(rows: Rows, sample: Column): number {
  if (rows.count === sample.length) {
    const columns = rows as unknown as Record<string, Column>;
    for (const name in columns) if (name !== 'count') columns[name] = withRoom(columns[name]!, rows.count + 1);
  }
  return rows.count++;
}
