import type { Database, Statement } from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { MEBIBYTE } from '../../events/limits';
import { idOf, type StreamKind, streamName } from '../../events/streams';
import type { SummaryOf } from '../../projections/models';
import type { ItemLabels, ItemScores } from '../../projections/read/tally';
import { openDatabase } from '../log/sqlite-database';
import type { Folded } from './fold';
import { packSnapshot, unpackSnapshot } from './snapshot';
import { type StreamRow, unpackLabels } from './stream-row';

/** How far along the log the read models are. `previous` and `head` identify the entry at `position`. */
export interface Bookmark {
  position: string | null;
  previous: string | null;
  head: string | null;
}

export const START: Bookmark = { position: null, previous: null, head: null };

/** A stream's summary, and its place in the log. */
export type View<Kind extends StreamKind> = SummaryOf<Kind> & {
  id: string;
  revision: number;
  head: string;
  createdAt: string;
  updatedAt: string;
};

/** A read with its item scores. */
export interface ScoredRead {
  view: View<'read'>;
  setRevision: number;
  scores: ItemScores;
  standings: Uint8Array;
  /** Parsed on first use, since a rate needs no ids. */
  labels(): ItemLabels;
}

export interface Listing {
  /** The id to start after. */
  after?: string;
  limit?: number;
  /** Part of an id, in any letter case. */
  search?: string;
  /** A whole id, with `*` for any text. */
  glob?: string;
}

const SUMMARY = 'stream, revision, head, firstAt, lastAt, summary';
const OF_KIND = `stream > @from AND stream < @beyond
  AND (@search = '' OR instr(lower(substr(stream, @idStart)), lower(@search)))
  AND (@glob = '*' OR substr(stream, @idStart) GLOB @glob)`;
const PUT_ROW = `REPLACE INTO streams VALUES (@stream, @revision, @head, @firstAt, @lastAt, @setStream, @setRevision,
  @summary, @questions, @question, @means, @firstMeans, @standings, @labels)`;

/** Enough to keep the item scores of a few million draws in memory, for replays under one threshold after another. */
const SCORED_BYTES = 64 * MEBIBYTE;

/** The disposable SQLite file that answers queries. Several processes may share it. */
export class ReadModels {
  private readonly database: Database;
  private readonly statements = new Map<string, Statement<unknown[]>>();

  private readonly scored = new LRUCache<string, { read: ScoredRead; commits: number }>({
    maxSize: SCORED_BYTES,
    sizeCalculation: ({ read }) => 4096 + 64 * read.scores.means.length + read.standings.length,
  });

  constructor(readonly file: string) {
    this.database = openDatabase(file, 'read-models', 'NORMAL');
  }

  progress(): Bookmark & { commits: number } {
    return this.sql('SELECT * FROM progress').get() as Bookmark & { commits: number };
  }

  /** Stores rows together with their place in the log, unless another commit has come since `commits` was read. */
  commit(commits: number, bookmark: Bookmark, rows: StreamRow[]): boolean {
    return this.write(() => {
      if (this.progress().commits !== commits) return false;
      for (const row of rows) this.sql(PUT_ROW).run(row);
      this.moveTo(bookmark);
      return true;
    });
  }

  /** Swaps in the whole of another file's read models at once, or with none, empties these. */
  replaceWith(file?: string): void {
    this.scored.clear();
    if (file) this.database.prepare('ATTACH ? AS rebuilt').run(file);
    try {
      this.write(() => {
        this.database.exec('DELETE FROM main.streams; DELETE FROM main.snapshots; DELETE FROM main.mentions');
        if (!file) return this.moveTo(START);
        this.database.exec('INSERT INTO main.streams SELECT * FROM rebuilt.streams');
        this.moveTo(this.database.prepare('SELECT * FROM rebuilt.progress').get() as Bookmark);
      });
    } finally {
      if (file) this.database.exec('DETACH rebuilt');
    }
  }

  view<Kind extends StreamKind>(kind: Kind, id: string): View<Kind> | undefined {
    const row = this.sql(`SELECT ${SUMMARY} FROM streams WHERE stream = ?`).get(streamName(kind, id));
    return row ? viewOf<Kind>(row as StreamRow) : undefined;
  }

  /** In order of id. */
  views<Kind extends StreamKind>(kind: Kind, listing: Listing = {}): View<Kind>[] {
    const rows = this.listing(SUMMARY).iterate(rangeOf(kind, listing));
    return Array.from(rows, (row) => viewOf<Kind>(row as StreamRow));
  }

  ids(kind: StreamKind, listing: Listing = {}): string[] {
    return this.listing('substr(stream, @idStart)').pluck().all(rangeOf(kind, listing)) as string[];
  }

  count(kind: StreamKind, search?: string): number {
    const query = this.sql(`SELECT count(*) FROM streams WHERE ${OF_KIND}`);
    return query.pluck().get(rangeOf(kind, { search })) as number;
  }

  row(stream: string): StreamRow | undefined {
    return this.sql('SELECT * FROM streams WHERE stream = ?').get(stream) as StreamRow | undefined;
  }

  /** Reads with their item scores, which are shared: do not change them. An unknown id gives undefined. */
  scoredReads(ids: string[]): (ScoredRead | undefined)[] {
    const { commits } = this.progress();
    return ids.map((id) => {
      const known = this.scored.get(id);
      if (known?.commits === commits) return known.read;
      const stream = streamName('read', id);
      const isCurrent = this.sql('SELECT 1 FROM streams WHERE stream = ? AND head = ? AND setRevision = ?');
      if (known && isCurrent.get(stream, known.read.view.head, known.read.setRevision))
        return Object.assign(known, { commits }).read;
      const row = this.row(stream);
      const read = row && scoredReadOf(row);
      if (read) this.scored.set(id, { read, commits });
      return read;
    });
  }

  /** The last event that the read models have seen of every stream. */
  heads(): Pick<StreamRow, 'stream' | 'revision' | 'head'>[] {
    return this.sql('SELECT stream, revision, head FROM streams ORDER BY stream').all() as StreamRow[];
  }

  revisionOf(stream: string, table: 'streams' | 'snapshots' = 'streams'): number {
    return (this.sql(`SELECT revision FROM ${table} WHERE stream = ?`).pluck().get(stream) as number | undefined) ?? 0;
  }

  /** The read streams that name a set. */
  readsOf(setStream: string): string[] {
    return this.sql('SELECT stream FROM streams WHERE setStream = ? ORDER BY stream')
      .pluck()
      .all(setStream) as string[];
  }

  /** The streams of a kind that mention a name, or any from `name` to `last`, in order of id. */
  mentioning(kind: StreamKind, name: string, last: string = name): string[] {
    const query = this.sql(
      'SELECT DISTINCT stream FROM mentions WHERE name BETWEEN ? AND ? AND stream GLOB ? ORDER BY stream',
    );
    return (query.pluck().all(name, last, `${kind}/*`) as string[]).map(idOf);
  }

  /** The reads that judge a set, in order of id. */
  viewsOfSet(set: string): View<'read'>[] {
    return this.readsOf(streamName('set', set)).map((stream) => this.view('read', idOf(stream))!);
  }

  snapshot(stream: string): Folded | undefined {
    if (this.revisionOf(stream, 'snapshots') === 0) return undefined;
    const select = this.sql('SELECT body FROM snapshots WHERE stream = ? AND part = ?').pluck();
    try {
      return this.database.transaction(unpackSnapshot)((part) => select.get(stream, part) as Buffer | undefined);
    } catch {
      // Written by a later Node.js. Folding the stream gives the same state.
      return undefined;
    }
  }

  /** Unless another commit has come since `commits` was read, which may have emptied the read models. */
  storeSnapshot(commits: number, folded: Folded): void {
    const { stream, revision } = folded;
    this.write(() => {
      if (this.progress().commits !== commits) return;
      this.sql('DELETE FROM snapshots WHERE stream = ?').run(stream);
      const insert = this.sql('INSERT INTO snapshots VALUES (?, ?, ?, ?)');
      packSnapshot(folded, (part, body) => insert.run(stream, part, revision, body));
    });
  }

  close(): void {
    this.database.close();
  }

  private listing(columns: string): Statement<unknown[]> {
    return this.sql(`SELECT ${columns} FROM streams WHERE ${OF_KIND} ORDER BY stream LIMIT +@limit`);
  }

  private moveTo({ position, previous, head }: Bookmark): void {
    const update = 'UPDATE main.progress SET commits = commits + 1, position = ?, previous = ?, head = ?';
    this.sql(update).run(position, previous, head);
  }

  private write<T>(work: () => T): T {
    return this.database.transaction(work).immediate();
  }

  private sql(text: string): Statement<unknown[]> {
    if (!this.statements.has(text)) this.statements.set(text, this.database.prepare(text));
    return this.statements.get(text)!;
  }
}

// '0' is the character after '/'.
const rangeOf = (kind: StreamKind, { after = '', search = '', glob = '*', limit }: Listing): object => ({
  limit: limit ?? -1,
  from: streamName(kind, after),
  beyond: `${kind}0`,
  idStart: kind.length + 2,
  search,
  glob: glob.replace(/[[?]/g, '[$&]'),
});

export function viewOf<Kind extends StreamKind>({
  stream,
  summary,
  revision,
  head,
  firstAt,
  lastAt,
}: StreamRow): View<Kind> {
  const [createdAt, updatedAt] = [new Date(firstAt).toISOString(), new Date(lastAt).toISOString()];
  return Object.assign(JSON.parse(summary) as SummaryOf<Kind>, {
    id: idOf(stream),
    revision,
    head,
    createdAt,
    updatedAt,
  });
}

export function scoredReadOf(row: StreamRow): ScoredRead {
  const items = row.means!.length / Float64Array.BYTES_PER_ELEMENT;
  // One copy, since a blob need not be aligned for wider elements, and a buffer for each would outweigh a small read.
  const bytes = new Uint8Array(20 * items + row.standings!.length + row.labels!.length);
  const labelsStart = bytes.length - row.labels!.length;
  [row.means, row.firstMeans, row.question].forEach((column, index) => bytes.set(column!, 8 * items * index));
  bytes.set(row.standings!, 20 * items);
  bytes.set(row.labels!, labelsStart);
  return {
    view: viewOf<'read'>(row),
    setRevision: row.setRevision,
    scores: {
      questions: row.questions!,
      means: new Float64Array(bytes.buffer, 0, items),
      firstMeans: new Float64Array(bytes.buffer, 8 * items, items),
      question: new Int32Array(bytes.buffer, 16 * items, items),
    },
    standings: bytes.subarray(20 * items, labelsStart),
    labels: parsedOnce(bytes.subarray(labelsStart)),
  };
}

function parsedOnce(body: Uint8Array): () => ItemLabels {
  let labels: ItemLabels | undefined;
  return () => (labels ??= unpackLabels(body));
}
