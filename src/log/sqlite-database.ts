import Database from 'better-sqlite3';
import { isLedgerError, LedgerError, messageOf } from '../../events/errors';
import { pendingMigrations } from './migrations';

const BUSY_TIMEOUT_MS = 30_000;

/** Opens or creates a SQLite file that several processes may share, and brings it up to migrations/FOLDER. */
export function openDatabase(file: string, folder: string, synchronous: 'FULL' | 'NORMAL'): Database.Database {
  let database: Database.Database | undefined;
  try {
    database = new Database(file, { timeout: BUSY_TIMEOUT_MS });
    enterWalMode(database);
    // Not kept in the file: a reopened WAL database would fall back to NORMAL.
    database.pragma(`synchronous = ${synchronous}`);
    migrate(database, folder);
    return database;
  } catch (error) {
    database?.close();
    throw isLedgerError(error) ? error : new LedgerError('unavailable', `Cannot open ${file}: ${messageOf(error)}.`);
  }
}

// When two processes create the file at once, SQLite fails one of them here without waiting.
function enterWalMode(database: Database.Database): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      database.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if ((error as { code?: string }).code !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
    }
  }
}

function migrate(database: Database.Database, folder: string): void {
  const pending = (): ReturnType<typeof pendingMigrations> =>
    pendingMigrations(folder, database.pragma('user_version', { simple: true }) as number);
  if (pending().length === 0) return;
  database
    .transaction(() => {
      for (const { version, sql } of pending()) database.exec(sql).pragma(`user_version = ${version}`);
    })
    .immediate();
}
