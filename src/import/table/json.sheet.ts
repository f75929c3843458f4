import { isJsonObject, type JsonObject } from '../../../events/json';
import { jsonLinesOf, partsOf } from '../json-parts';
import { faultIn, type SourceFile } from '../source-file';
import type { OpenSheet, Row, Sheet } from './sheet';

const MOST_COLUMNS = 2000;
const DEEPEST_COLUMN = 4;

type Fields = Map<string, Fields>;

/** A field that only a late row has, such as an error, is a column all the same. Nested ones are named `a.b`. */
async function sheetOf(format: string, unit: Sheet['unit'], rows: Sheet['rows']): Promise<Sheet> {
  const paths: string[][] = [];
  const visit = (object: JsonObject, fields: Fields, path: string[]): void => {
    for (const name in object) {
      if (!fields.has(name)) {
        // Objects that are keyed by data have no end of fields.
        if (paths.length >= (path.length === 0 ? 2 : 1) * MOST_COLUMNS) continue;
        fields.set(name, new Map());
        paths.push([...path, name]);
      }
      const value = object[name];
      if (isJsonObject(value) && path.length + 1 < DEEPEST_COLUMN) visit(value, fields.get(name)!, [...path, name]);
    }
  };
  const fields: Fields = new Map();
  for await (const batch of rows()) for (const { cells } of batch) visit(cells as JsonObject, fields, []);

  const memberOf = (value: unknown, name: string): unknown =>
    isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
  return {
    format,
    unit,
    rows,
    columns: paths.map((path) => path.join('.')),
    getter: (column) => (cells) => paths[column]!.reduce(memberOf, cells),
  };
}

export const jsonLinesSheet: OpenSheet = (file) =>
  sheetOf('JSON Lines', 'line', async function* () {
    for await (const lines of jsonLinesOf(file)) yield lines.map(({ line, value }) => ({ number: line, cells: value }));
  });

async function* rowsOfArray(file: SourceFile): AsyncGenerator<Row[]> {
  for await (const parts of partsOf(file, () => false)) {
    yield parts.map(({ name, value }) => {
      const number = Number(name) + 1;
      if (!isJsonObject(value)) throw faultIn(file, 'it is not a JSON object.', `row ${number}`);
      return { number, cells: value };
    });
  }
}

export const jsonArraySheet: OpenSheet = (file) => sheetOf('JSON array', 'row', () => rowsOfArray(file));
