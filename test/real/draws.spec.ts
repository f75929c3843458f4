import { readFileSync } from 'node:fs';
import { cliJson, startServer } from '../support/cli';
import { EventStoreStandIn } from '../support/eventstore-stand-in';
import { cleanUpLater, scratchFolder } from '../support/scratch';
import { realFile } from './data';

const expected = JSON.parse(readFileSync(realFile('draws/expected.json'), 'utf8'));
const names = Object.keys(expected);

const figuresOf = ({ k, n, rate, wilson95, draws, drops }) => ({
  k,
  n,
  rate,
  wilson95,
  draws: draws.planned,
  transport: drops.transport,
  content: drops.content,
});

async function importAll(ledger: string) {
  for (const name of names) await cliJson(['import', realFile(`draws/${name}/judge_raw.json`)], { ledger });
  return Promise.all(names.map((name) => cliJson(['rate', name], { ledger })));
}

describe('the published judge draws', () => {
  const ledger = scratchFolder();
  let rates;
  beforeAll(async () => void (rates = await importAll(ledger)));

  it('give the published figures through the CLI and GraphQL', async () => {
    const server = await startServer(ledger);
    const query = `query ($id: String!) { read(id: $id) {
      rate { k n rate wilson95 draws { planned } drops { transport content } } } }`;

    for (const [index, name] of names.entries()) {
      const { source: _source, commit: _commit, ...figures } = expected[name];
      expect(figuresOf(rates[index])).toEqual(figures);
      expect(figuresOf((await server.data(query, { id: name })).read.rate)).toEqual(figures);
    }
  });

  it('pair the questions of two arms, and cluster by them', async () => {
    const comparison = await cliJson(['compare', 'C3-pers-con-t2-trained', 'C3-pers-con-t2-base'], { ledger });

    expect(comparison.paired.questions).toBe(20);
    expect(comparison.a.clustered.se).toBeCloseTo(0.071119, 6);
  });

  it('give the same rates on EventStoreDB', async () => {
    const standIn = await EventStoreStandIn.start();
    cleanUpLater(() => standIn.stop());

    expect(await importAll(standIn.url)).toStrictEqual(rates);
  });
});

it('closes 400 transport losses with the later version of a file, and still answers for the earlier', async () => {
  const ledger = scratchFolder();
  const importVersion = (version: string) =>
    cliJson(['import', realFile(`draws/C2-icl-con-t2-trained.${version}`), '--read', 'c2'], { ledger });

  await importVersion('before');
  const before = await cliJson(['rate', 'c2'], { ledger });
  const between = new Date().toISOString();
  const report = await importVersion('after');

  expect(before).toMatchObject({ k: 150, n: 180, drops: { transport: 400 } });
  expect(report).toMatchObject({ appended: 402, duplicates: 600 });
  expect(await cliJson(['rate', 'c2'], { ledger })).toMatchObject({
    k: 164,
    n: 200,
    draws: { kept: 1000, attempts: 1400 },
    drops: { transport: 0 },
    firstAttempt: { k: 150, n: 180, drops: { transport: 400 } },
    warnings: [],
  });
  expect(await cliJson(['rate', 'c2', '--as-of', between], { ledger })).toStrictEqual(before);
});
