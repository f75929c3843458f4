import { extname } from 'node:path';
import Papa from 'papaparse';
import { parse as parseYaml } from 'yaml';
import { LedgerError, messageOf } from '../../events/errors';
import { isJsonObject, sha256 } from '../../events/json';
import { LIMITS } from '../../events/limits';
import { readText } from '../files';
import type { Question } from './design';

/** A question as it was given, and where. */
export type Entry = [place: string, value: unknown];

const TEXT_FIELDS = ['question', 'prompt', 'text', 'input'];
const ID_FIELDS = ['id', 'question_id'];

const fieldName = (heading: string): string => heading.trim().toLowerCase().replace(/[ -]/g, '_');

const malformed = (place: string, cause: string): LedgerError => new LedgerError('malformed', `${place}: ${cause}.`);

/** A question without an id is named by its text, so that it pairs with itself in any other bank and with no other. */
export function questionsOf(entries: Entry[], name: string): Question[] {
  if (entries.length === 0) throw malformed(name, 'there is no question');
  const places = new Map<string, string>();
  return entries.map(([place, value]) => {
    const fields = new Map(
      Object.entries(isJsonObject(value) ? value : { text: value }).map(([key, field]) => [fieldName(key), field]),
    );
    const first = (names: string[]): unknown =>
      names.map((each) => fields.get(each)).find((field) => field != null && field !== '');
    const [given, givenId] = [first(TEXT_FIELDS), first(ID_FIELDS)];
    const text = typeof given === 'string' ? given.replace(/\r\n?/g, '\n').trim() : '';
    if (text === '') throw malformed(place, `a question must be text, or have it as one of ${TEXT_FIELDS.join(', ')}`);
    if (typeof givenId === 'object') throw malformed(place, 'an id must be text or a number');
    const id = String(givenId ?? '').trim() || `q${sha256(text.normalize('NFKC')).slice(0, 10)}`;
    if (id.length > 200) throw malformed(place, 'an id may be at most 200 characters');
    if (places.has(id))
      throw malformed(place, `it repeats the ${givenId === undefined ? 'question' : 'id'} at ${places.get(id)}`);
    places.set(id, place);
    return { id, text };
  });
}

function parsed(place: string, parse: () => unknown): unknown {
  try {
    return parse();
  } catch (error) {
    throw malformed(place, messageOf(error).split('\n')[0]!.replace(/:$/, ''));
  }
}

const lineEntries = (text: string, path: string): [string, string][] =>
  text
    .split(/\r\n?|\n/)
    .flatMap((line, index): [string, string][] => (line.trim() ? [[`${path} line ${index + 1}`, line]] : []));

function listEntries(document: unknown, path: string): Entry[] {
  const list = isJsonObject(document) ? document.questions : document;
  if (!Array.isArray(list)) throw malformed(path, 'it must be a list of questions, or hold one as "questions"');
  return list.map((value, index) => [`${path} entry ${index + 1}`, value]);
}

/** The header is the first row, under any usual separator, that names a column of questions. */
function tableEntries(text: string, path: string): Entry[] {
  const isHeader = (row: string[]): boolean => row.some((cell) => TEXT_FIELDS.includes(fieldName(cell)));
  for (const delimiter of [',', ';', '\t', '|']) {
    const { data: rows, errors } = Papa.parse<string[]>(text.replace(/\r\n?/g, '\n'), { delimiter });
    const start = rows.slice(0, 20).findIndex(isHeader);
    if (start < 0) continue;
    if (errors[0]) throw malformed(`${path} row ${(errors[0].row ?? 0) + 1}`, errors[0].message);
    const header = rows[start]!;
    return rows.flatMap((row, index): Entry[] => {
      const place = `${path} row ${index + 1}`;
      const isBlank = (cells: string[]): boolean => cells.every((cell) => cell.trim() === '');
      if (index <= start || isBlank(row) || row.join() === header.join()) return [];
      if (!isBlank(row.slice(header.length)))
        throw malformed(place, `it has more cells than the header. Quote text that holds "${delimiter}"`);
      return [[place, Object.fromEntries(header.map((heading, column) => [heading, row[column]]))]];
    });
  }
  throw malformed(path, `no column is headed ${TEXT_FIELDS.join(', ')}`);
}

/** By its extension: a table, JSON Lines, a JSON or YAML list, or else one question a line. */
export async function readBank(path: string): Promise<Question[]> {
  const text = await readText(path, LIMITS.requestBytes);
  const extension = extname(path).slice(1).toLowerCase();
  const entries = (): Entry[] => {
    if (['csv', 'tsv'].includes(extension)) return tableEntries(text, path);
    if (extension === 'json')
      return listEntries(
        parsed(path, () => JSON.parse(text)),
        path,
      );
    if (['yaml', 'yml'].includes(extension))
      return listEntries(
        parsed(path, () => parseYaml(text, { schema: 'failsafe' })),
        path,
      );
    if (!['jsonl', 'ndjson'].includes(extension)) return lineEntries(text, path);
    return lineEntries(text, path).map(([place, line]) => [place, parsed(place, () => JSON.parse(line))]);
  };
  return questionsOf(entries(), path);
}
