import type { ImportOptions } from './options';
import { Question } from './question';
import type { FormatName } from './recognise';
import type { SourceFile } from './source-file';

const TABLES: FormatName[] = ['delimited', 'jsonLines', 'jsonArray'];
const INSPECT: FormatName[] = ['inspectZip', 'inspectJson'];

const FORMATS_OF_OPTIONS: [FormatName[], (keyof ImportOptions)[]][] = [
  [TABLES, ['item', 'question', 'draw', 'score', 'reply', 'error', 'splitBy', 'rowsAreItems', 'repeatsAreDraws']],
  [['batch'], ['idPattern', 'requests', 'as']],
  [INSPECT, ['scorer']],
  [
    [...TABLES, ...INSPECT, 'batch', 'judgeRaw'],
    ['read', 'policy', 'rubric', 'maxTokens'],
  ],
];

const flagOf = (option: keyof ImportOptions): string =>
  option === 'policy' ? 'A scoring option' : `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** An option that the format has no use for would otherwise be ignored in silence. */
export function refuseUnusedOptions({ source }: SourceFile, format: FormatName, options: ImportOptions): void {
  const unused = FORMATS_OF_OPTIONS.flatMap(([formats, names]) => (formats.includes(format) ? [] : names));
  const given = unused.find((option) => options[option] !== undefined);
  if (!given) return;
  const hint = format === 'batch' ? ' Batch results are named and split with --id-pattern.' : '';
  throw new Question(`${flagOf(given)} does not apply to the format of ${source}.${hint}`);
}
