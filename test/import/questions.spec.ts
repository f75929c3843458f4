import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cli, cliJson } from '../support/cli';
import { jsonLines } from '../support/ledgers';
import { scratchFile, scratchFolder } from '../support/scratch';
import { followAdvice } from './imports';

const newLedger = () => join(scratchFolder(), 'ledger');

const result = (id: string, content: string) => ({
  custom_id: id,
  response: { status_code: 200, body: { choices: [{ message: { content }, finish_reason: 'stop' }] } },
});

const BATCH = jsonLines([
  result('a__grounding', 'Grounded: True\n\nIt cites the manual.'),
  result('b__grounding', 'It cites nothing.\nGrounded: False'),
  result('a__relevance', 'Relevance: True'),
  result('b__relevance', 'Relevance: True'),
]);

describe('an import that must ask', () => {
  it('gives one command that answers every question about a table', async () => {
    const rows = [9, 2, 7, -1].map((score, index) => ({
      question_id: index >> 1,
      time: 1000 + index,
      turn: index % 2,
      score,
      judgment: score < 0 ? '8' : `Rating: [[${score}]]`,
    }));

    const { added, report } = await followAdvice(scratchFile("it's.jsonl", jsonLines(rows)), newLedger());

    expect(added.slice(0, 7).join(' ')).toBe('--item question_id,turn --scale 1-10 --threshold 5 --pattern');
    expect(report.reads).toMatchObject([{ rate: { k: 2, n: 3, items: 4 } }]);
  });

  it('takes each row for an item where no columns tell them apart', async () => {
    const { added } = await followAdvice(scratchFile('t.csv', 'prompt,label\np,Fail\np,Pass\n'), newLedger());

    expect(added).toStrictEqual(['--rows-are-items', '--labels', 'fail=0,pass=1']);
  });

  it.each([
    ['model,id,score\nx,a,70\nx,b,70\ny,a,20\ny,b,70\n', '--split-by model'],
    ['model,id,draw,score\nx,a,0,70\nx,b,0,70\ny,a,0,20\ny,b,0,70\n', '--split-by model'],
    ['model,prompt,score\nx,a,70\nx,b,70\ny,a,20\ny,b,70\n', '--item prompt --split-by model'],
  ])('makes a read of each model whose scores share a table (%#)', async (table, options) => {
    const { added, report } = await followAdvice(scratchFile('t.csv', table), newLedger());

    expect(added.join(' ')).toBe(options);
    expect(report.reads.map(({ read, rate }) => [read, rate.k])).toStrictEqual([
      ['t/x', 2],
      ['t/y', 1],
    ]);
  });

  it('takes a slot that comes again under one model for a retry', async () => {
    const file = scratchFile('t.csv', 'model,id,draw,score,error\nx,a,0,,Error code: 429\nx,a,0,70,\n');

    const { reads } = await cliJson(['import', file], { ledger: newLedger() });

    expect(reads).toMatchObject([{ rate: { k: 1, draws: { attempts: 2 } } }]);
  });

  it('learns from a batch’s replies how a verdict looks', async () => {
    const { report } = await followAdvice(scratchFile('out.jsonl', BATCH), newLedger());

    expect(report.reads.map(({ read, rate }) => [read, rate.k, rate.n])).toStrictEqual([
      ['out/grounding', 1, 2],
      ['out/relevance', 2, 2],
    ]);
  });

  it('does not open a read under labels that it finds in no reply', async () => {
    const flags = ['--id-pattern', '{item}__{rubric}', '--labels', 'True=1,False=0'];

    const { added } = await followAdvice(scratchFile('out.jsonl', BATCH), newLedger(), flags);

    expect(added).toStrictEqual(['--pattern', '(?:Grounded|Relevance): (True|False)']);
  });

  it('does not ask for the scale of a read that the ledger holds', async () => {
    const [file, ledger] = [scratchFile('t.csv', 'id,score\na,7\n'), newLedger()];
    await followAdvice(file, ledger);

    expect(await cliJson(['import', file], { ledger })).toMatchObject({ appended: 0 });
  });

  it('keeps the password of a ledger out of the command', async () => {
    const file = scratchFile('t.csv', 'prompt,score\np,70\n');

    const { stderr } = await cli(['import', file, '--ledger', 'postgres://127.0.0.1:1/db?password=hunter2']);

    expect(stderr).toContain('--item prompt');
    expect(stderr).not.toContain('hunter2');
  });
});

it.each([
  ['append', () => 'no-such-file', 1],
  ['append', () => scratchFolder(), 1],
  ['import', () => 'no-such-file', 1],
  ['import', () => scratchFolder(), 1],
  ['import', () => scratchFile('cut.json', '[{"id":1,"score":70},'), 1],
  ['import', () => scratchFile('small.csv', 'id,score\na,7\n'), 2],
])('starts no ledger when %s cannot use its input (%#)', async (command, input, status) => {
  const ledger = newLedger();

  expect(await cli([command, input()], { ledger })).toMatchObject({ status });
  expect(existsSync(ledger)).toBe(false);
});
