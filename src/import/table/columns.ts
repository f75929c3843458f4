import { suggestion } from '../../../events/nearest';
import type { ColumnOptions } from '../options';
import { Question } from '../question';
import { type SourceFile } from '../source-file';

const USUAL_NAMES = {
  item: ['item', 'itemid', 'id', 'sampleid', 'exampleid', 'completionid', 'responseid', 'customid', 'uid', 'uuid'],
  question: ['questionid', 'promptid', 'qid', 'question', 'prompt'],
  draw: ['draw', 'drawid', 'drawindex'],
  score: ['score', 'judgescore', 'rating', 'grade', 'label', 'verdict'],
  // Not "response" or "output", which are usually the text that was judged.
  reply: ['reply', 'judgereply', 'rawreply', 'judgment', 'judgement', 'judgeresponse', 'judgeoutput'],
  error: ['error', 'errormessage', 'judgeerror', 'exception'],
  // Nor a bare "stop_reason", which may be that text's.
  stopReason: ['judgestopreason', 'judgefinishreason'],
  judge: ['judgemodel'],
  // What may tell several experiments apart. It is only ever offered as a column to split by.
  group: ['model', 'modelname', 'condition', 'arm', 'variant', 'rubric', 'metric', 'criterion'],
  splitBy: [],
} satisfies Record<string, string[]>;

export type Role = keyof typeof USUAL_NAMES;

/** Positions in the header. Only `item` and `splitBy` take several. */
export type Columns = Record<Role, number[]>;

const ROLES = Object.keys(USUAL_NAMES) as Role[];
const COLUMNS_LISTED = 40;

const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, '');
const flagOf = (role: Role): string => (role === 'splitBy' ? '--split-by' : `--${role}`);
const givenName = (options: ColumnOptions, role: Role): string | false | undefined => options[role as 'reply'];

/** How many of a row's cells are names that the import knows or was given. */
export function headerFit(options: ColumnOptions): (cells: string[]) => number {
  const given = ROLES.flatMap((role) => givenName(options, role) || []).flatMap((names) => [
    names,
    ...names.split(','),
  ]);
  const known = new Set([...Object.values(USUAL_NAMES).flat(), ...given.map(plain)]);
  return (cells) => new Set(cells.map(plain).filter((name) => known.has(name))).size;
}

export function listColumns(header: string[]): string {
  const names = header.filter(Boolean).map((name) => name.slice(0, 60));
  return `Its columns are: ${names.slice(0, COLUMNS_LISTED).join(', ')}${names.length > COLUMNS_LISTED ? ', …' : ''}.`;
}

export function chooseColumns({ source }: SourceFile, header: string[], options: ColumnOptions): Columns {
  const question = (text: string): Error => new Question(`${source}: ${text}\n${listColumns(header)}`);
  const matching = (test: (name: string) => boolean): number[] =>
    header.flatMap((name, column) => (test(name) ? column : []));
  const called = (wanted: string): number[] => {
    const exact = matching((name) => name === wanted.trim());
    return exact.length > 0 ? exact : matching((name) => plain(name) === plain(wanted));
  };

  function named(role: Role, given: string): number[] {
    const takesSeveral = (role === 'item' || role === 'splitBy') && called(given).length === 0;
    return (takesSeveral ? given.split(',') : [given]).map((name) => {
      const found = called(name);
      if (found.length === 1) return found[0]!;
      const fault =
        found.length === 0 ? `no column.${suggestion(name, header)}` : `${found.length} columns. Rename one.`;
      throw question(`${flagOf(role)} ${JSON.stringify(name)} names ${fault}`);
    });
  }

  const columns = {} as Columns;
  for (const role of ROLES) {
    const given = givenName(options, role);
    columns[role] = given ? named(role, given) : [];
  }
  const taken = [columns.score, columns.reply, columns.error, columns.draw].flat();
  const isWaived = { item: options.rowsAreItems, draw: options.repeatsAreDraws } as Partial<Record<Role, boolean>>;
  for (const role of ROLES) {
    if (givenName(options, role) !== undefined || isWaived[role]) continue;
    const isFree = (column: number): boolean =>
      !taken.includes(column) &&
      (role === 'question' || role === 'judge' || ![...columns.item, ...columns.splitBy].includes(column));
    const found = USUAL_NAMES[role].flatMap((usual) => matching((name) => plain(name) === usual)).filter(isFree);
    // A question's id and its text group the items alike.
    if (found.length > 1 && ['item', 'draw', 'score', 'reply', 'error'].includes(role)) {
      throw question(
        `the ${role} could be ${found.map((column) => header[column]).join(' or ')}. Say which with ${flagOf(role)} COLUMN.`,
      );
    }
    columns[role] = found.slice(0, 1);
  }
  if (columns.reply.length === 0) columns.stopReason = [];

  if (columns.score.length + columns.reply.length === 0) {
    throw question(
      "which column holds the judge's verdict? Name it with --score COLUMN, or its raw reply with --reply COLUMN.",
    );
  }
  return columns;
}
