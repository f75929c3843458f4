import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { chainHash, GENESIS } from '../../events/chain';
import { packRecords, recordsOf } from '../../src/log/chunk';
import type { Chunk } from '../../src/log/event-log';

/** Changes the log of a closed embedded ledger, as its owner could with any SQLite client. */
export async function tamper(folder: string, change: (database: Database.Database) => unknown) {
  const database = new Database(join(folder, 'log.db'));
  const triggers = database.prepare("SELECT name FROM sqlite_master WHERE type = 'trigger'").pluck().all();
  for (const trigger of triggers) database.exec(`DROP TRIGGER ${trigger}`);
  await change(database);
  database.close();
}

export const removeStream = (folder: string, stream: string) =>
  tamper(folder, (database) => database.prepare('DELETE FROM chunks WHERE stream = ?').run(stream));

/** Replaces a stream's records. With `rehash` the chain is computed anew, so that the log agrees with itself. */
export const rewriteStream = (folder: string, stream: string, edit: (records: string[]) => string[], rehash = true) =>
  tamper(folder, async (database) => {
    const chunks = database.prepare('SELECT * FROM chunks WHERE stream = ? ORDER BY sequence').all(stream) as Chunk[];
    const records = edit(chunks.flatMap(recordsOf));
    const head = rehash ? records.reduce(chainHash, GENESIS) : chunks.at(-1)!.head;
    database.prepare('DELETE FROM chunks WHERE stream = ? AND sequence > 0').run(stream);
    database
      .prepare('UPDATE chunks SET revision = ?, head = ?, body = ? WHERE stream = ?')
      .run(records.length, head, await packRecords(records), stream);
  });

export function deleteReadModels(folder: string) {
  for (const name of readdirSync(folder)) if (name.startsWith('read-models')) rmSync(join(folder, name));
}
