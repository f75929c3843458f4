import { counted } from '../../../projections/finding';
import { type DrawRow, prepareRows } from '../draw-rows';
import type { Format } from '../prepared';
import { Question } from '../question';
import { faultIn } from '../source-file';
import { chooseColumns, headerFit, listColumns } from './columns';
import { likelyItemOptions } from './likely-item';
import { rowReader } from './row-reader';
import type { OpenSheet } from './sheet';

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
    const drawOf = rowReader(file, sheet, columns);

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
