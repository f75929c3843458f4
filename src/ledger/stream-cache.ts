import { LRUCache } from 'lru-cache';
import { splitRecord } from '../../events/chain';
import { kindOf } from '../../events/streams';
import type { LedgerEvent } from '../../events/vocabulary';
import { chunksOf, recordsOf } from '../log/chunk';
import type { Chunk, EventLog } from '../log/event-log';
import { coalesce } from './coalesce';
import { foldChunk, type Folded, type Recorded, restartOf, startFold } from './fold';
import { addKey, emptyIndex, type KeyIndex } from './key-index';
import type { ReadModels } from './read-models';

/** A stream that can be appended to. Its state is shared and changes as events arrive: read it between awaits. */
export interface LiveStream<State = unknown> extends Folded<State> {
  keys: KeyIndex;
}

/** In draws, at about 60 bytes each. */
const CAPACITY = 600_000;

const EMPTY_WEIGHT = 40;
const COMPLETION_WEIGHT = 3;

// Even the largest stream must fit beside another, as a read does beside its set.
const weightOf = ({ stream, revision }: LiveStream): number =>
  Math.min(EMPTY_WEIGHT + revision * (kindOf(stream) === 'set' ? COMPLETION_WEIGHT : 1), 0.45 * CAPACITY);

export const mayCrowdCache = (streams: number, events: number): boolean =>
  streams > 2 && COMPLETION_WEIGHT * (EMPTY_WEIGHT * streams + events) > CAPACITY / 2;

/** The folded states of the streams in use. */
export class StreamCache {
  private readonly cache = new LRUCache<string, LiveStream>({ maxSize: CAPACITY, sizeCalculation: weightOf });

  /** The stream with all that the log holds, whichever process wrote it. */
  readonly load: (stream: string) => Promise<LiveStream> = coalesce((stream) => this.catchUp(stream));

  constructor(
    private readonly log: EventLog,
    private readonly readModels: ReadModels,
  ) {}

  /** The stream as this process last saw it. That is enough for an append, which the log refuses if it is stale. */
  async lastSeen(stream: string): Promise<LiveStream> {
    const live = this.cache.get(stream);
    return live && !restartOf(live) ? live : this.load(stream);
  }

  /** Folds in a chunk that the log holds, unless someone else already has. */
  advance(live: LiveStream, chunk: Chunk, events: Recorded[], checksums: number[]): void {
    if (chunk.sequence !== live.chunkEnds.length) return;
    foldChunk(live, chunk, events);
    for (const checksum of checksums) addKey(live.keys, checksum);
    // The cache weighs an entry only when it is added.
    if (this.cache.peek(live.stream) === live && this.cache.delete(live.stream)) this.cache.set(live.stream, live);
  }

  clear(): void {
    this.cache.clear();
  }

  private async catchUp(stream: string): Promise<LiveStream> {
    const fresh = (state?: unknown): LiveStream => ({ ...startFold(stream, state), keys: emptyIndex() });
    let live = this.cache.get(stream) ?? this.readModels.snapshot<LiveStream>(stream) ?? fresh();
    for (;;) {
      for await (const chunk of chunksOf(this.log, stream, live.chunkEnds.length)) await this.readIn(live, chunk);
      const restart = restartOf(live);
      if (!restart) break;
      live = fresh(restart);
    }
    this.cache.set(stream, live);
    return live;
  }

  private async readIn(live: LiveStream, chunk: Chunk): Promise<void> {
    const { keyChecksum } = await import('../../events/vocabulary');
    const checksums: number[] = [];
    const events = recordsOf(chunk).map((record): Recorded => {
      const { recordedAt, sender, json } = splitRecord(record);
      const event = JSON.parse(json) as LedgerEvent;
      checksums.push(keyChecksum(event, json));
      return [recordedAt, sender, event];
    });
    this.advance(live, chunk, events, checksums);
  }
}
