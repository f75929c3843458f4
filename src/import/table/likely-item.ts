import type { Columns } from './columns';
import type { Sheet } from './sheet';

/** About half a megabyte of a CSV or JSON Lines file. */
const BATCHES_SAMPLED = 12;

/**
 * The options that would tell a table's first rows apart: its question and, if that repeats, the column with the fewest
 * values that completes it, such as a turn or a sample number.
 */
export async function likelyItemOptions(sheet: Sheet, columns: Columns): Promise<string[]> {
  const rows: unknown[] = [];
  let batches = 0;
  for await (const batch of sheet.rows()) {
    for (const { cells } of batch) rows.push(cells);
    if (batch.length > 0 && ++batches === BATCHES_SAMPLED) break;
  }
  const distinct = (positions: number[]): number => {
    const getters = positions.map(sheet.getter);
    return new Set(rows.map((cells) => JSON.stringify(getters.map((get) => get(cells))))).size;
  };
  const taken = Object.values(columns).flat();
  const others = [...sheet.columns.keys()]
    .filter((column) => !taken.includes(column))
    .map((column) => ({ column, values: distinct([column]) }))
    .sort((a, b) => a.values - b.values);
  const item = [columns.question, ...others.map(({ column }) => [...columns.question, column])].find(
    (named) =>
      named.length > 0 && distinct([...named, ...columns.draw, ...columns.splitBy, ...columns.group]) === rows.length,
  );
  if (item) return ['--item', item.map((column) => sheet.columns[column]).join()];
  return columns.draw.length === 0 ? ['--rows-are-items'] : [];
}
