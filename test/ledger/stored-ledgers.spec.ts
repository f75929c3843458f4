import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliJson } from '../support/cli';
import { scratchFolder } from '../support/scratch';

// Each folder holds the log of the simulated demo as a release wrote it, and the answers that the release gave.
const FIXTURES = join(__dirname, '../fixtures');

it.each(readdirSync(FIXTURES))('opens a ledger of %s whole, with the same answers', async (format) => {
  const answers = JSON.parse(readFileSync(join(FIXTURES, format, 'answers.json'), 'utf8'));
  const ledger = scratchFolder();
  copyFileSync(join(FIXTURES, format, 'log.db'), join(ledger, 'log.db'));

  const { reads } = await cliJson(['reads'], { ledger });
  const rates = reads.map(({ rate }: any) => [
    rate.read,
    rate.k,
    rate.n,
    rate.items,
    rate.draws.attempts,
    rate.drops.byClass,
    rate.policy,
  ]);

  expect(rates).toStrictEqual(answers.rates);
  expect(await cliJson(['verify', '--seal', answers.seal], { ledger })).toMatchObject({
    ok: true,
    events: answers.events,
  });
  expect(await cliJson(['verdict', 'simulated'], { ledger })).toMatchObject({ cells: answers.cells });
  expect(await cliJson(['yield', 'datagen.positives'], { ledger })).toMatchObject(answers.yield);
  expect(await cliJson(['run', 'lr1e-4'], { ledger })).toMatchObject(answers.run);
});
