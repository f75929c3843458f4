import { counted } from '../../../projections/finding';
import { classOfMessage } from '../../../projections/scoring/failures';
import { type DrawRow, type Evidence, idFrom, prepareRows } from '../draw-rows';
import type { Format } from '../prepared';
import { Question } from '../question';
import { faultIn } from '../source-file';
import { chooseColumns, headerFit, listColumns, type Role } from './columns';
import { likelyItemOptions } from './likely-item';
import type { OpenSheet, Row } from './sheet';

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const FULL_WIDTH = /[\uff01-\uff5e]/g;
const DECIMAL_COMMA = /^[+-]?\d+,\d+$/;
const THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const NO_ERROR = /^(?:|false|0|0\.0|no|none|null|nan|n\/?a|-|\{\}|\[\])$/i;
const SDK_STATUS = /\bError code: ([45]\d\d)\b/;
const SUMMARY = /^(?:(?:grand |sub ?)?totals?|sum|average|avg|mean|overall):?$/i;

const textOf = (cell: unknown): string =>
  typeof cell === 'string' ? cell : cell == null ? '' : typeof cell === 'object' ? JSON.stringify(cell) : String(cell);

const isRounded = (cell: unknown): boolean => typeof cell === 'number' && Math.abs(cell) > Number.MAX_SAFE_INTEGER;

/** A table has no types, so a cell that spells a number is one. Anything else stays as it is, and a blank is null. */
function scoreOf(cell: unknown, commaIsDecimal = false): unknown {
  if (typeof cell !== 'string') return cell ?? null;
  const text = cell.trim().replace(FULL_WIDTH, (character) => character.normalize('NFKC'));
  if (NUMBER.test(text)) return Number(text);
  if (DECIMAL_COMMA.test(text) && (commaIsDecimal || !THOUSANDS.test(text))) return Number(text.replace(',', '.'));
  return text === '' ? null : text;
}

function evidenceOf(score: unknown, reply: string, error: string, stopReason: string): Evidence {
  const hasError = error !== '' && !NO_ERROR.test(error);
  // The judge's own words outrank a tool's complaint about them, but not a call that failed.
  if (reply.trim() !== '' && !(hasError && classOfMessage(error))) {
    return {
      type: 'judge.replied',
      text: reply,
      stopReason: stopReason || undefined,
      meta: hasError ? { error } : undefined,
    };
  }
  if (!hasError) return { type: 'judge.imported', value: { score: score ?? null } };
  const status = SDK_STATUS.exec(error)?.[1];
  if (status) return { type: 'judge.failed', message: error, status: Number(status) };
  return { type: 'judge.imported', value: { score, error: true, reason: error } };
}

export const tableFormat =
  (openSheet: OpenSheet): Format =>
  async (file, options, notes) => {
    const sheet = await openSheet(file, headerFit(options));
    const { format, unit, columns: header } = sheet;
    if (header.length === 0) throw faultIn(file, 'it holds no row of results.');
    const columns = chooseColumns(file, header, options);
    if (columns.item.length === 0 && !options.rowsAreItems) {
      throw new Question(
        `${file.source}: which columns name the text that was judged?\n` +
          'Give --item COLUMN[,COLUMN], or --rows-are-items. --split-by COLUMN makes a read of each value.\n' +
          listColumns(header),
        await likelyItemOptions(sheet, columns),
      );
    }
    const reader = (role: Role): ((cells: unknown) => string) => {
      const [get, ...more] = columns[role].map(sheet.getter);
      if (more.length === 0) return get ? (cells) => textOf(get(cells)) : () => '';
      return (cells) => {
        const parts = [get!, ...more].map((each) => textOf(each(cells)).trim());
        return parts.some(Boolean) ? parts.join('/') : '';
      };
    };
    const read = Object.fromEntries((Object.keys(columns) as Role[]).map((role) => [role, reader(role)])) as Record<
      Role,
      ReturnType<typeof reader>
    >;
    const itemGetters = columns.item.map(sheet.getter);
    const getScore = columns.score.map(sheet.getter)[0];
    const optionalId = (text: string): string | undefined =>
      text === '' ? undefined : idFrom(text.trim()) || undefined;

    // The items of a question mostly come together, and can share one copy of its name.
    let last: [text: string, id: string | undefined] = ['', undefined];
    const questionOf = (text: string): string | undefined =>
      (text === last[0] ? last : (last = [text, optionalId(text)]))[1];

    /** Or why the row is none. */
    function drawOf({ number, cells }: Row): DrawRow | string {
      const item = options.rowsAreItems ? '' : read.item(cells).trim();
      if (item === '' && !options.rowsAreItems) return 'with no item';
      if (itemGetters.some((get) => isRounded(get(cells)))) {
        throw faultIn(
          file,
          'its id is too long to be read exactly as a number. Write it in quotes.',
          `${unit} ${number}`,
        );
      }
      if (SUMMARY.test(item)) return 'of totals';
      const draw = read.draw(cells).trim();
      if (draw === '' && columns.draw.length > 0) return 'with no draw';
      const label = getScore && scoreOf(getScore(cells), sheet.commaIsDecimal);
      return {
        place: number,
        split: columns.splitBy.length > 0 ? (optionalId(read.splitBy(cells)) ?? '(blank)') : undefined,
        item: idFrom(item),
        question: questionOf(read.question(cells)),
        draw: draw === '' ? undefined : String(scoreOf(draw)),
        model: optionalId(read.judge(cells)),
        group: read.group(cells),
        evidence: evidenceOf(
          label,
          read.reply(cells),
          read.error(cells).trim().replaceAll('\u00a0', ' '),
          read.stopReason(cells).trim(),
        ),
        label,
      };
    }

    async function* rows(isFirstPass: boolean): AsyncGenerator<DrawRow[]> {
      let count = 0;
      for await (const batch of sheet.rows()) {
        const draws: DrawRow[] = [];
        for (const row of batch) {
          const draw = drawOf(row);
          if (typeof draw !== 'string') draws.push(draw);
          else if (isFirstPass)
            notes.count('skipped', draw, `${unit} ${row.number}`, (rows) => `${counted(rows, 'row')} ${draw}.`);
        }
        if (options.rowsAreItems) for (const draw of draws) draw.item = `row-${++count}`;
        yield draws;
      }
    }

    const used = Object.entries(columns).filter(([role, positions]) => role !== 'group' && positions.length > 0);
    const mapping = Object.fromEntries(
      used.map(([role, positions]) => [role, positions.map((at) => header[at]).join(' + ')]),
    );
    if (options.rowsAreItems) mapping.item = 'the order of the rows';
    if (options.repeatsAreDraws) mapping.repeats = 'draws, in order';
    return prepareRows(
      {
        file,
        format,
        unit,
        mapping,
        rows,
        repeatAdvice:
          'If the rows judge different texts, name more columns (--item A,B) or make several reads (--split-by COLUMN).\n' +
          `If they judge one text again, give --draw COLUMN or --repeats-are-draws.\n${listColumns(header)}`,
        groupsQuestion: new Question(
          `${file.source} repeats its items and holds several values of ${header[columns.group[0]!]}, which one read would mix.\n` +
            'Make a read of each with --split-by, or pool them by adding that column to --item.',
          ['--split-by', [...columns.splitBy, ...columns.group].map((column) => header[column]).join()],
        ),
        judgesQuestion: `${file.source} holds more than one judge, and a read has one. Add ${mapping.judge} to --split-by.`,
        replyQuestion:
          options.reply === undefined
            ? `${file.source}: most replies in ${mapping.reply} state no verdict that the policy can read.\n` +
              `Say how a verdict looks with --pattern, take the stored scores with --no-reply, or insist with --reply ${mapping.reply}.`
            : undefined,
      },
      options,
    );
  };
