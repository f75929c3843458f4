import type { Piscina } from 'piscina';
import { LedgerError } from '../../events/errors';
import { suggestion } from '../../events/nearest';
import { type StreamKind, streamName } from '../../events/streams';
import type { StateOf } from '../../projections/models';
import type { EventLog } from '../log/event-log';
import { openLog } from '../log/open-log';
import type { Folded } from './fold';
import { readModelsFile } from './location';
import { Projector } from './projector';
import { type Listing, ReadModels, type View } from './read-models';
import { RecordReader } from './record-reader';
import { StreamCache } from './stream-cache';
import type { Pool } from './threads';
import type { Writer } from './writer';

export interface OpenOptions {
  /** Start an empty ledger if there is none. */
  create?: boolean;
  /** Leave the read models as they are even if they disagree with the log, so that the two can be compared. */
  inspect?: boolean;
}

const PLURALS: Partial<Record<StreamKind, string>> = { study: 'studies' };

/** An open ledger: its log, the streams in use and the read models. append.ts writes to it. */
export class Ledger {
  readonly streams: StreamCache;
  readonly records: RecordReader;
  readonly projector: Projector;
  private writer?: Promise<Writer>;
  private threads: Partial<Record<Pool, Promise<Piscina>>> = {};
  private closing?: Promise<void>;

  private constructor(
    readonly location: string,
    readonly log: EventLog,
    readonly readModels: ReadModels,
  ) {
    this.streams = new StreamCache(log, readModels);
    this.records = new RecordReader(log);
    this.projector = new Projector(log, this.streams, readModels);
  }

  static async open(location: string, { create = false, inspect = false }: OpenOptions = {}): Promise<Ledger> {
    const log = await openLog(location, { create });
    try {
      const ledger = new Ledger(location, log, new ReadModels(readModelsFile(location)));
      if (!inspect) await ledger.projector.discardIfForeign();
      return ledger;
    } catch (error) {
      await log.close();
      throw error;
    }
  }

  /** The read models, once they hold all that the log has acknowledged. */
  async current(): Promise<ReadModels> {
    await this.projector.refresh();
    return this.readModels;
  }

  async view<Kind extends StreamKind>(kind: Kind, id: string): Promise<View<Kind>> {
    return (await this.current()).view(kind, id) ?? this.missing(kind, id);
  }

  async views<Kind extends StreamKind>(kind: Kind, listing?: Listing): Promise<View<Kind>[]> {
    return (await this.current()).views(kind, listing);
  }

  /** The whole folded state of a stream, which is empty if it has no event. It is shared: do not change it. */
  load<Kind extends StreamKind>(kind: Kind, id: string): Promise<Folded<StateOf<Kind>>> {
    return this.streams.load(streamName(kind, id)) as Promise<Folded> as Promise<Folded<StateOf<Kind>>>;
  }

  async loadExisting<Kind extends StreamKind>(kind: Kind, id: string): Promise<Folded<StateOf<Kind>>> {
    const folded = await this.load(kind, id);
    return folded.revision > 0 ? folded : (await this.current(), this.missing(kind, id));
  }

  missing(kind: StreamKind, id: string): never {
    const hint =
      suggestion(id, this.readModels.ids(kind)) || ` "drawledger ${PLURALS[kind] ?? `${kind}s`}" lists them.`;
    throw new LedgerError('not_found', `There is no ${kind} ${JSON.stringify(id)}.${hint}`);
  }

  /** Loaded on first use, since the validators behind it would double the time of a query command. */
  async openWriter(): Promise<Writer> {
    if (this.closing) throw new LedgerError('unavailable', 'The ledger is closing.');
    this.writer ??= import('./writer').then(({ Writer }) => new Writer(this.log, this.streams, this.records));
    return this.writer;
  }

  openThreads(pool: Pool): Promise<Piscina> {
    if (this.closing) throw new LedgerError('unavailable', 'The ledger is closing.');
    return (this.threads[pool] ??= import('./threads').then(({ startThreads }) => startThreads(pool)));
  }

  /** Gives their memory back. Work that they still have fails, and later work starts new ones. */
  async endThreads(): Promise<void> {
    const pools = Object.values(this.threads);
    this.threads = {};
    for (const pool of pools) await (await pool).destroy();
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    await this.endThreads();
    if (this.writer) {
      await (await this.writer).idle();
      // Only to spare the next command the work.
      await this.projector.refreshQuietly();
    }
    this.readModels.close();
    await this.log.close();
  }
}
