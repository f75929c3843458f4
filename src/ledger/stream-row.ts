import { idOf, kindOf, type StreamKind, streamName } from '../../events/streams';
import { Names } from '../../projections/compact/names';
import { summarise } from '../../projections/models';
import type { ReadState } from '../../projections/read/read.fold';
import { summariseRead } from '../../projections/read/read.summary';
import { settle } from '../../projections/read/settle';
import type { ItemLabels, Settlement } from '../../projections/read/tally';
import type { SetState } from '../../projections/set/set.fold';
import { fromBody, toBodySync } from '../log/body';
import { type Folded, restartOf } from './fold';

/** Where folded streams come from: the live cache, or the log up to some cutoff. */
export type StreamSource = (stream: string) => Promise<Folded>;

/** A read and its set at one moment. Live states move on at the next await; the settlement does not. */
export interface SettledRead {
  read: Folded<ReadState>;
  set: Folded<SetState> | undefined;
  settlement: Settlement;
}

const settlements = new WeakMap<ReadState, { revisions: string; settlement: Settlement }>();

export function settleFolded(read: Folded<ReadState>, set: Folded<SetState> | undefined): SettledRead {
  const revisions = `${read.revision} ${set?.revision}`;
  let known = settlements.get(read.state);
  if (known?.revisions !== revisions) {
    settlements.set(read.state, (known = { revisions, settlement: settle(read.state, set?.state) }));
  }
  return { read, set, settlement: known.settlement };
}

/** Calls `use` in the same turn as the read is settled, so that no event comes between. */
export async function withSettledRead<T>(
  source: StreamSource,
  id: string,
  use: (settled: SettledRead) => T,
): Promise<T> {
  for (;;) {
    const read = (await source(streamName('read', id))) as Folded<ReadState>;
    const setId = read.state.opened?.set;
    const set = setId === undefined ? undefined : ((await source(streamName('set', setId))) as Folded<SetState>);
    // A policy may have been adopted while the set was loading.
    if (!restartOf(read)) return use(settleFolded(read, set));
  }
}

/** A row of the `streams` table. */
export interface StreamRow {
  stream: string;
  revision: number;
  head: string;
  firstAt: number;
  lastAt: number;
  setStream: string | null;
  setRevision: number;
  summary: string;
  questions: number | null;
  question: Uint8Array | null;
  means: Uint8Array | null;
  firstMeans: Uint8Array | null;
  standings: Uint8Array | null;
  labels: Uint8Array | null;
}

const NO_ITEMS = { questions: null, question: null, means: null, firstMeans: null, standings: null, labels: null };

const placeOf = ({
  stream,
  revision,
  head,
  firstAt,
  lastAt,
}: Folded): Pick<StreamRow, keyof Folded & keyof StreamRow> => ({
  stream,
  revision,
  head,
  firstAt,
  lastAt,
});

const packLabels = ({ ids, questions }: ItemLabels): Buffer =>
  toBodySync(Names.pack(questions === ids ? [ids] : [ids, questions]));

export function unpackLabels(body: Uint8Array): ItemLabels {
  const [ids, questions = ids] = Names.unpack(fromBody(body)) as [Names, Names?];
  return { ids, questions };
}

export function rowOfRead({ read, set, settlement }: SettledRead): StreamRow {
  const { scores, labels, standings } = settlement;
  return {
    ...placeOf(read),
    setStream: set?.stream ?? null,
    setRevision: set?.revision ?? 0,
    summary: JSON.stringify(summariseRead(read.state, set?.state, settlement)),
    questions: scores.questions,
    question: new Uint8Array(scores.question.buffer),
    means: new Uint8Array(scores.means.buffer),
    firstMeans: new Uint8Array(scores.firstMeans.buffer),
    standings,
    labels: packLabels(labels),
  };
}

export async function rowOf(source: StreamSource, stream: string): Promise<StreamRow> {
  const kind: StreamKind = kindOf(stream);
  if (kind === 'read') return withSettledRead(source, idOf(stream), rowOfRead);
  const folded = await source(stream);
  const summary = JSON.stringify(summarise(kind, folded.state));
  return { ...placeOf(folded), setStream: null, setRevision: 0, summary, ...NO_ITEMS };
}

/** A read's row must reflect at least what its set's row does, so reads are projected last. */
export const readsLast = (streams: Iterable<string>): string[] =>
  [...streams].sort((a, b) => Number(kindOf(a) === 'read') - Number(kindOf(b) === 'read'));
