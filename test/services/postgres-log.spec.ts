import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chunk, closingOpener, failureOf, follow, label, range } from '../log/chunks';
import { describeEventLog } from '../log/conformance';
import { POSTGRES_PASSWORD, ThrowawayPostgres } from '../support/postgres';

let server: ThrowawayPostgres;
beforeAll(async () => {
  server = await ThrowawayPostgres.start();
});
afterAll(() => server.stop());

describeEventLog('PostgreSQL', {
  newLocation: () => server.createDatabase(),
  setVersion: (url, version) => server.query(url, `INSERT INTO drawledger_migrations VALUES (${version})`),
});

describe('the PostgreSQL engine', () => {
  const open = closingOpener();
  let url: string;
  beforeEach(async () => {
    url = await server.createDatabase();
  });

  const setDefault = (setting: string) => server.query(url, `ALTER DATABASE ${url.split('/').at(-1)} SET ${setting}`);

  /** Stands for another node whose commit is slow. */
  async function beginAppend(stream: string) {
    const client = await server.connect(url);
    await client.query(`BEGIN; INSERT INTO drawledger_chunks VALUES (DEFAULT, '${stream}', 0, 1, '', '')`);
    return () => client.query('COMMIT').finally(() => client.end());
  }

  async function untilWaitingOrDone(append: Promise<unknown>) {
    let done = false;
    void append.finally(() => (done = true));
    while (!done && (await server.query(url, 'SELECT 1 FROM pg_locks WHERE NOT granted')).length === 0) await sleep(10);
  }

  it('makes no tables when it finds no ledger', async () => {
    await failureOf(open(url, false));

    expect(await server.query(url, "SELECT 1 FROM pg_class WHERE relname LIKE 'drawledger%'")).toEqual([]);
  });

  it.each([
    "UPDATE drawledger_chunks SET body = ''",
    'DELETE FROM drawledger_chunks',
    'TRUNCATE drawledger_chunks',
    "INSERT INTO drawledger_chunks VALUES (DEFAULT, 'read/a', 0, 1, '', '') ON CONFLICT (stream, sequence) DO UPDATE SET body = ''",
  ])('refuses %s', async (sql) => {
    const log = await open(url);
    await log.append([chunk('read/a', 0)]);

    await expect(server.query(url, sql)).rejects.toThrow('the log is append-only');
    expect(await log.readStream('read/a', 0, 10)).toEqual([chunk('read/a', 0)]);
  });

  it('never skips a commit that becomes visible late', async () => {
    const log = await open(url);
    const commit = await beginAppend('read/slow');
    const quick = log.append([chunk('read/quick', 0)]);
    await untilWaitingOrDone(quick);

    const early = await follow(log);
    await commit();
    await quick;
    const late = await follow(log, early.at(-1)?.position);

    expect([...early, ...late].map(label)).toEqual(['read/slow#0', 'read/quick#0']);
  });

  it('is not held back by a long transaction that does something else', async () => {
    const log = await open(url);
    const other = await server.connect(url);
    await other.query('BEGIN; CREATE TABLE notes AS SELECT count(*) FROM drawledger_chunks');

    await log.append([chunk('read/a', 0)]);

    expect((await follow(log)).map(label)).toEqual(['read/a#0']);
    await other.end();
  });

  it('starts and loses a race cleanly where the database defaults to serializable', async () => {
    await setDefault("default_transaction_isolation = 'serializable'");
    const [log] = await Promise.all(range(3).map(() => open(url)));
    const commit = await beginAppend('read/a');
    const loser = log!.append([chunk('read/a', 0)]);
    await untilWaitingOrDone(loser);

    await commit();

    expect(await loser).toEqual([false]);
  });

  it('loses no acknowledged chunk in a crash, even where the database defaults to asynchronous commit', async () => {
    await setDefault('synchronous_commit = off');
    const [log, idle] = [await open(url), await open(url)];
    let acknowledged = 0;
    let killed: Promise<void> | undefined;
    const writeUntilFailure = async () => {
      while ((await log.append([chunk('read/a', acknowledged)]))[0]) if (++acknowledged === 50) killed = server.kill();
    };

    expect(await failureOf(writeUntilFailure())).toMatchObject({ code: 'unavailable' });
    await killed;
    expect(await failureOf(log.readAll(null, 10))).toMatchObject({ code: 'unavailable' });
    await server.restart();

    const stored = (await follow(idle)).length;
    expect([acknowledged, acknowledged + 1]).toContain(stored);
    expect(await log.append([chunk('read/a', stored)])).toEqual([true]);
  });

  it('keeps its positions through a dump and restore', async () => {
    const log = await open(url);
    await log.append([chunk('read/a', 0), chunk('read/b', 0)]);
    const entries = await follow(log);
    const copy = await server.createDatabase();
    const input = execFileSync(join(server.binaries, 'pg_dump'), [url]);
    execFileSync(join(server.binaries, 'psql'), ['-X', '-v', 'ON_ERROR_STOP=1', copy], { input });

    const restored = await open(copy, false);
    await restored.append([chunk('read/a', 1)]);

    expect((await follow(restored, entries[0]!.position)).map(label)).toEqual([label(entries[1]!), 'read/a#1']);
  });

  it('says how to give a password that the server wants', async () => {
    const { message } = await failureOf(open(url.replace(`:${POSTGRES_PASSWORD}`, '')));

    expect(message).toContain('Set PGPASSWORD');
  });

  it('names a wrong password and a missing database as the cause, and shows no password', async () => {
    const denied = await failureOf(open(url.replace(POSTGRES_PASSWORD, 'hunter2')));
    const missing = await failureOf(open(server.url('nowhere').replace('postgres:', 'postgresql:')));

    expect(denied).toEqual({ code: 'unavailable', message: expect.stringContaining('authentication failed') });
    expect(missing).toEqual({ code: 'unavailable', message: expect.stringContaining('"nowhere" does not exist') });
    expect(denied.message + missing.message).not.toMatch(new RegExp(`hunter2|${POSTGRES_PASSWORD}`));
  });
});
