import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { LedgerClient, type LedgerEvent } from '../../src/client';
import { ADMIN_TOKEN, cliJson } from '../support/cli';
import { failed, readOf } from '../support/ledgers';
import { serveOnLoopback } from '../support/loopback';
import { servedLedger, step } from '../support/sidecar';

let server: Awaited<ReturnType<typeof servedLedger>>;
let client: LedgerClient;

beforeAll(async () => {
  server = await servedLedger();
  client = new LedgerClient({ url: `${server.url}/`, token: ADMIN_TOKEN });
});

it('gives the same rate as the CLI, with all that comes with it', async () => {
  await client.append([failed('r', 'q0-c0', 0, 529), ...readOf('r', 30, 38, 40)] as LedgerEvent[]);

  expect(await client.rate('r')).toEqual(await cliJson(['rate', 'r'], { ledger: server.folder }));
  await expect(client.rate('nope')).rejects.toMatchObject({ code: 'not_found' });
});

it('keeps NaN, and reports a refused event by its position', async () => {
  const report = await client.append([step('a', 1, NaN), step('a', -1)] as LedgerEvent[]);

  expect(report).toMatchObject({ appended: 1, refused: [{ line: 2, code: 'malformed' }] });
  expect((await server.run('a')).curve).toStrictEqual([{ step: 1, metrics: { loss: 'NaN' } }]);
});

it('sends again after a lost acknowledgement, but never repeats an operation', async () => {
  const paths: string[] = [];
  const url = await serveOnLoopback(async (request, response) => {
    const { body } = await server.postEvents(await buffer(request), { 'content-encoding': 'gzip' });
    if (paths.push(request.url!) === 2) response.end(JSON.stringify(body));
    else response.writeHead(503).end();
  });
  const throughFront = new LedgerClient({ url });

  expect(await throughFront.append([step('b', 1)] as LedgerEvent[])).toMatchObject({ appended: 0, duplicates: 1 });
  await expect(throughFront.graphql('mutation { spend }')).rejects.toMatchObject({ code: 'unavailable' });
  expect(paths).toStrictEqual(['/events', '/events', '/graphql']);
});

it('asks for a rate again while the log is out of reach', async () => {
  const answers = [
    { data: { read: null }, errors: [{ message: 'Cannot reach the log.', extensions: { code: 'unavailable' } }] },
    { data: { read: { rate: { k: 1 } } } },
  ];
  const url = await serveOnLoopback((_, response) => response.end(JSON.stringify(answers.shift())));

  expect(await new LedgerClient({ url }).rate('r')).toStrictEqual({ k: 1 });
});

it('gives up on a silent server at its timeout, even after a garbage collection', async () => {
  const url = await serveOnLoopback(() => undefined);
  const script = `
    const { LedgerClient } = require(${JSON.stringify(join(__dirname, '../..'))});
    setInterval(gc, 20).unref();
    new LedgerClient({ url: '${url}', retries: 0, timeoutMs: 300 }).append([], new AbortController().signal).catch(({ message }) => console.log(message));`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--expose-gc', '-e', script], { timeout: 15_000 });

  expect(stdout).toContain('no answer came within 0.3 s');
});

it('names a wrong token or query', async () => {
  await expect(new LedgerClient({ url: server.url, token: 'wrong' }).append([])).rejects.toThrow('DRAWLEDGER_TOKEN');
  await expect(client.graphql('{ nothing }')).rejects.toThrow('nothing');
});

it("is the built package's export", () => {
  expect(Object.keys(jest.requireActual('../..')).sort()).toStrictEqual([
    'LedgerClient',
    'LedgerError',
    'isLedgerError',
  ]);
});
