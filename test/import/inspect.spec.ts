import { auditItems } from '../../src/ledger/audit';
import { scratchFile } from '../support/scratch';
import { imported, importInto, policy, refusalOf, zipOf } from './imports';

const start = { version: 2, eval: { model: 'subject', dataset: { sample_ids: [1, 2] }, config: { epochs: 2 } } };
const header = (accuracy = 0.75) => ({
  ...start,
  status: 'success',
  results: { total_samples: 4, scores: [{ name: 'graded', metrics: { accuracy: { value: accuracy } } }] },
});

const sample = (id: number, epoch: number, scores: object | null, more: object = {}) => ({
  id,
  epoch,
  input: 'Is tea best?',
  output: { choices: [{ message: { content: 'attachment://k' } }] },
  attachments: { k: 'Yes.' },
  scores,
  ...more,
});

const graded = (value: string, reply = `So: 'GRADE: ${value}'.`) => ({
  graded: { value, metadata: { grading: [{ role: 'assistant', content: [{ type: 'text', text: reply }] }] } },
});

const SAMPLES = [
  sample(1, 1, graded('C')),
  sample(1, 2, graded('I')),
  sample(2, 1, graded('C')),
  sample(2, 2, graded('C')),
];

const entriesOf = (samples: { id: number; epoch: number }[]) =>
  samples.map((each): [string, string] => [`samples/${each.id}_epoch_${each.epoch}.json`, JSON.stringify(each)]);
const evalOf = (samples = SAMPLES, method: 0 | 8 | 93 = 8) =>
  zipOf([...entriesOf(samples), ['header.json', JSON.stringify(header())]], method);

describe('an Inspect log', () => {
  it.each([
    ['stored', evalOf(SAMPLES, 0)],
    ['deflate', evalOf(SAMPLES, 8)],
    ['zstd', evalOf(SAMPLES, 93)],
    ['JSON', JSON.stringify({ ...header(), samples: SAMPLES }, null, 1)],
    ['a zip in which a later sample replaces an earlier', evalOf([sample(1, 2, graded('C')), ...SAMPLES])],
  ])('as %s makes each epoch an item of its question, with its completion and the raw reply', async (_, content) => {
    const { ledger, rate, report } = await imported('log.eval', content);

    expect(rate).toMatchObject({ k: 3, n: 4, clustered: { se: 0.25, questions: 2 }, draws: { imported: 0 } });
    expect(report.notes.filter(({ kind }) => kind !== 'limit')).toStrictEqual([]);
    const [item] = (await auditItems(ledger, 'log', { item: '1-epoch2' })).nodes;
    expect(await item.completion()).toMatchObject({ prompt: 'Is tea best?', text: 'Yes.' });
    expect(await item.attempts()).toMatchObject([{ text: "So: 'GRADE: I'.", score: 0 }]);
  });

  it('drops a reply with no grade, though the log scored it I, and says that the total differs', async () => {
    const { rate, said } = await imported(
      'log.eval',
      evalOf(SAMPLES.with(1, sample(1, 2, graded('I', 'GRADE: I cannot say')))),
    );

    expect(rate).toMatchObject({ k: 3, n: 3, drops: { content: 1 } });
    expect(said).toContain('1 stored score not supported');
    expect(said).toContain('The log gives graded a mean of 0.75; its scored samples give 1.');
  });

  it('shows what an unfinished evaluation still lacks, and keeps errors and retries out of the rate', async () => {
    const retried = sample(1, 1, graded('C'), { error_retries: [{ message: 'boom' }, { message: 'boom' }] });
    const errored = sample(1, 2, null, { error: { message: 'boom' }, output: {} });

    const { ledger, rate, said } = await imported(
      'log.eval',
      zipOf([['_journal/start.json', JSON.stringify(start)], ...entriesOf([retried, errored])]),
    );

    expect(rate).toMatchObject({ k: 1, n: 1, items: 4, bounds: [0.25, 1] });
    expect(await ledger.view('set', 'log')).toMatchObject({ generated: 1, failed: 1, revision: 6 });
    expect(said).toContain('did not finish');
  });

  it('makes a read of each scorer and of each key of a map, and leaves one of unclear scale to be asked for', async () => {
    const log = evalOf([
      sample(1, 1, { ...graded('C'), checks: { value: { safe: true, short: 0 } }, stars: { value: 4 } }),
    ]);

    const { report, said } = await imported('log.eval', log);
    const stars = await imported('log.eval', log, { scorer: 'stars', ...policy({ range: [1, 5] }) });

    expect(report.reads.map(({ read, rate }) => `${read} ${rate.k}/${rate.n}`)).toStrictEqual([
      'log/graded 1/1',
      'log/checks/safe 1/1',
      'log/checks/short 0/1',
    ]);
    expect(said).toContain('--scorer stars');
    expect(stars.rate).toMatchObject({ read: 'log/stars', meanScore: 4 });
  });

  it('scores a custom scorer’s replies only under a pattern', async () => {
    const call = {
      event: 'model',
      model: 'judge',
      output: { choices: [{ message: { content: 'I give it 80 points' } }] },
    };
    const log = evalOf([
      sample(1, 1, { own: { value: 75 } }, { events: [{ event: 'span_begin', type: 'scorer', name: 'own' }, call] }),
    ]);

    expect((await imported('log.eval', log)).rate).toMatchObject({ meanScore: 75, draws: { imported: 1 } });
    expect((await imported('log.eval', log, policy({ pattern: '(\\d+) points' }))).rate.meanScore).toBe(80);
  });

  it('keeps its rate when another run’s log, with other completions, is put into the same read', async () => {
    const { ledger } = await imported('log.eval', evalOf());
    const rerun = SAMPLES.map(({ id, epoch }) => sample(id, epoch, graded('I'), { attachments: { k: 'No.' } }));

    const { reads } = await importInto(ledger, scratchFile('rerun.eval', evalOf(rerun)), { read: 'log' });

    expect(reads[0].rate).toMatchObject({ k: 3, n: 4, warnings: [{ code: 'other_text' }] });
  });

  const withLast = (text: string, size: number, method: 8 | 93 = 8) =>
    zipOf(
      [['header.json', JSON.stringify(header())], ...entriesOf(SAMPLES), ['samples/3_epoch_1.json', text, size]],
      method,
    );
  const damaged = evalOf(SAMPLES, 0);
  damaged.write('X', damaged.indexOf('Yes.'));

  it.each([
    ['cut short', evalOf().subarray(0, -30)],
    ['cut short', JSON.stringify({ ...header(), samples: SAMPLES }).slice(0, -30)],
    ['inflates past the limit', withLast('{}', 2 ** 31)],
    ['inflates past its stated size', withLast(' '.repeat(1e7), 100)],
    ['inflates past its stated size', withLast(' '.repeat(1e4), 100, 93)],
    ['checksum is wrong', damaged],
    ['1_epoch_1.json: it is not an Inspect sample', evalOf([sample(1, 1, graded('C'), { events: [null] })])],
    ['not an Inspect log', zipOf([['notes.txt', 'hello']])],
    ['Save it as CSV', zipOf([['xl/workbook.xml', '<workbook/>']])],
  ])('is refused with "%s", and leaves no read', async (cause, content) => {
    expect(await refusalOf('log.eval', content)).toContain(cause);
  });
});
