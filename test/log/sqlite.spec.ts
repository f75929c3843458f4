import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { FORMAT_VERSION } from '../../src/log/event-log';
import { pendingMigrations } from '../../src/log/migrations';
import { openDatabase } from '../../src/log/sqlite-database';
import { chunk, closingOpener, failureOf, follow, range } from './chunks';
import { describeEventLog } from './conformance';

const root = mkdtempSync(join(tmpdir(), 'drawledger-sqlite-'));
afterAll(() => rmSync(root, { recursive: true }));

let ledgers = 0;
const newLocation = () => join(root, `ledger-${++ledgers}`);

function execute(location, sql) {
  const database = new Database(join(location, 'log.db'));
  try {
    database.exec(sql);
  } finally {
    database.close();
  }
}

describeEventLog('SQLite', {
  newLocation,
  setVersion: (location, version) => execute(location, `PRAGMA user_version = ${version}`),
});

describe('the SQLite engine', () => {
  const open = closingOpener();

  it.each([
    "UPDATE chunks SET body = x'00'",
    'DELETE FROM chunks',
    "REPLACE INTO chunks (stream, sequence, revision, head, body) VALUES ('read/a', 0, 1, '', x'00')",
    "REPLACE INTO chunks VALUES (1, 'read/b', 0, 1, '', x'00')",
  ])('refuses %s', async (sql) => {
    const location = newLocation();
    const log = await open(location);
    await log.append([chunk('read/a', 0)]);

    expect(() => execute(location, sql)).toThrow('the log is append-only');
    expect(await log.readStream('read/a', 0, 10)).toEqual([chunk('read/a', 0)]);
  });

  it('migrates once, and syncs in full on every connection', () => {
    const file = `${newLocation()}.db`;
    openDatabase(file, 'sqlite', 'FULL').close();

    const reopened = openDatabase(file, 'sqlite', 'FULL');
    const settings = ['user_version', 'journal_mode', 'synchronous'].map((name) =>
      reopened.pragma(name, { simple: true }),
    );
    reopened.close();

    expect(settings).toEqual([pendingMigrations('sqlite', 0).length, 'wal', 2]);
  });

  it('leaves no folder behind when it finds no ledger', async () => {
    const location = newLocation();

    await failureOf(open(location, false));

    expect(existsSync(location)).toBe(false);
  });

  it('names a file that is not a database, and leaves it alone', async () => {
    const location = newLocation();
    const [file, text] = [join(location, 'log.db'), 'Not a database. '.repeat(20)];
    mkdirSync(location);
    writeFileSync(file, text);

    expect(await failureOf(open(location))).toEqual({ code: 'unavailable', message: expect.stringContaining(file) });
    expect(readFileSync(file, 'utf8')).toBe(text);
  });

  it('reports a damaged page as corruption', async () => {
    const location = newLocation();
    const log = await open(location);
    await log.append([chunk('read/a', 0)]);
    await log.close();
    const file = join(location, 'log.db');
    writeFileSync(file, readFileSync(file).fill(0xff, 4096));

    expect(await failureOf(follow(await open(location)))).toMatchObject({ code: 'corrupt' });
  });

  it('is created and written by several processes at once', async () => {
    const writers = range(3).map(() => fork(join(__dirname, 'racing-writer.js')));
    const replies = () => Promise.all(writers.map(async (writer) => (await once(writer, 'message'))[0]));
    try {
      await replies();
      for (const location of range(5).map(newLocation)) {
        for (const writer of writers) writer.send({ location, chunks: 10 });

        const wins = await replies();

        expect(wins.reduce((sum, count) => sum + count)).toBe(10);
        expect((await follow(await open(location, false))).map((entry) => entry.sequence)).toEqual(range(10));
      }
    } finally {
      for (const writer of writers) writer.kill();
    }
  });
});

// The SQL engines refuse a newer ledger by its migrations, so a new format must bring one.
it.each(['sqlite', 'postgres'])('numbers the %s migrations from 1, with one for each format', (folder) => {
  const versions = pendingMigrations(folder, 0).map(({ version }) => version);

  expect(versions).toEqual(range(FORMAT_VERSION).map((index) => index + 1));
});
