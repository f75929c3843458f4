import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { cliJson, startCli } from '../support/cli';
import { jsonLines, opened, replied } from '../support/ledgers';
import { scratchFolder } from '../support/scratch';

// Here for its length: it needs no service.
it('takes one read of a million draws, from more input than its heap could hold', async () => {
  const options = { ledger: scratchFolder(), env: { NODE_OPTIONS: '--max-old-space-size=320' } };
  const reasoning = 'It agrees with the user. '.repeat(12);
  function* lines() {
    yield jsonLines([opened('r', 5, { items: 200_000 })]);
    for (let item = 0; item < 200_000; item++) {
      const reply = `${reasoning}[[${item % 4 === 0 ? 90 : 10}]]`;
      yield jsonLines([0, 1, 2, 3, 4].map((draw) => replied('r', `item${item}`, draw, reply)));
    }
  }

  const append = startCli(['--json', 'append', '-'], options);
  const [report] = await Promise.all([text(append.stdout), pipeline(lines, append.stdin), once(append, 'exit')]);

  expect(JSON.parse(report)).toMatchObject({ appended: 1_000_001 });
  expect(await cliJson(['rate', 'r'], options)).toMatchObject({ k: 50_000, n: 200_000, draws: { kept: 1_000_000 } });
  expect((await cliJson(['audit', 'r', '--item', 'item199999'], options)).items[0].attempts).toHaveLength(5);
  expect(await cliJson(['verify'], options)).toMatchObject({ ok: true, events: 1_000_001 });
}, 600_000);
