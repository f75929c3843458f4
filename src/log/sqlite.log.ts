import type { Database, Statement, Transaction } from 'better-sqlite3';
import { LedgerError, messageOf } from '../../events/errors';
import type { Chunk, EventLog, LogEntry } from './event-log';
import { unavailable } from './location';
import { openDatabase } from './sqlite-database';

/** The embedded engine. SQLite has one writer at a time, so positions become visible in order. */
export class SqliteLog implements EventLog {
  private readonly database: Database;
  private readonly store: Transaction<(chunks: Chunk[]) => boolean[]>;
  private readonly selectStream: Statement<[string, number, number], Chunk>;
  private readonly selectAll: Statement<[number, number], LogEntry>;

  constructor(private readonly file: string) {
    this.database = openDatabase(file, 'sqlite', 'FULL');
    // Chunks are read once and kept folded, so the default of 16 MB would only be filled on every thread.
    this.database.pragma('cache_size = -2000');
    const insert = this.database.prepare<Chunk>(
      `INSERT INTO chunks (stream, sequence, revision, head, body)
       SELECT @stream, @sequence, @revision, @head, @body
       WHERE @sequence = (SELECT coalesce(max(sequence) + 1, 0) FROM chunks WHERE stream = @stream)`,
    );
    this.store = this.database.transaction((chunks: Chunk[]) => chunks.map((chunk) => insert.run(chunk).changes === 1));
    // With a bare parameter as its limit, SQLite would compile a statement again at every call.
    this.selectStream = this.database.prepare(
      `SELECT stream, sequence, revision, head, body FROM chunks
       WHERE stream = ? AND sequence >= ? ORDER BY sequence LIMIT +?`,
    );
    this.selectAll = this.database.prepare(
      `SELECT stream, sequence, revision, head, CAST(position AS TEXT) AS position FROM chunks
       WHERE chunks.position > ? ORDER BY chunks.position LIMIT +?`,
    );
  }

  async append(chunks: Chunk[]): Promise<boolean[]> {
    return this.explained(() => this.store.immediate(chunks));
  }

  async readStream(stream: string, fromSequence: number, limit: number): Promise<Chunk[]> {
    return this.explained(() => this.selectStream.all(stream, fromSequence, limit));
  }

  async readAll(position: string | null, limit: number): Promise<LogEntry[]> {
    return this.explained(() => this.selectAll.all(Number(position), limit));
  }

  async close(): Promise<void> {
    this.database.close();
  }

  /** A full disk, a lock that is never released and a damaged page are the user's to mend, so they get a message. */
  private explained<T>(query: () => T): T {
    try {
      return query();
    } catch (error) {
      if (!(error as { code?: string }).code?.startsWith('SQLITE_CORRUPT')) throw unavailable(this.file, error);
      throw new LedgerError('corrupt', `${this.file} is damaged: ${messageOf(error)}. Restore it from a backup.`);
    }
  }
}
