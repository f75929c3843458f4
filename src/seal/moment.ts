import { LedgerError } from '../../events/errors';
import { suggestion } from '../../events/nearest';
import type { StreamHead } from '../../events/seal.events';
import { idOf, kindOf, type StreamKind, streamName } from '../../events/streams';
import type { StateOf } from '../../projections/models';
import { type Evidence, gatherEvidence } from '../../projections/study/evidence';
import { streamsAsOf } from '../ledger/as-of';
import { foldStream } from '../ledger/fold';
import type { Ledger } from '../ledger/ledger';
import { type ScoredRead, scoredReadOf, type View, viewOf } from '../ledger/read-models';
import { rowOf, type StreamRow, type StreamSource } from '../ledger/stream-row';

export const noPlan = (study: string): LedgerError =>
  new LedgerError('not_found', `Study ${study} has no plan, so it has no verdict.`);

/** Some streams, held still: a ledger under a seal or at a time, or the contents of a bundle. */
export class Moment {
  private readonly folded = new Map<string, StreamRow>();

  /** `ready` gives a stream's row where it is known without folding. */
  constructor(
    private readonly streams: string[],
    private readonly source: StreamSource,
    private readonly ready: (stream: string) => StreamRow | undefined = () => undefined,
  ) {}

  static at({ log, readModels }: Ledger, manifest: StreamHead[]): Moment {
    const heads = new Map(manifest.map((head) => [head.stream, head]));
    const revisionOf = (stream: string): number => heads.get(stream)?.revision ?? 0;
    return new Moment(
      [...heads.keys()],
      (stream) => foldStream(log, stream, { revision: revisionOf(stream) }),
      (stream) => {
        const row = readModels.row(stream);
        const isSame = row?.head === heads.get(stream)?.hash && row?.setRevision === revisionOf(row?.setStream ?? '');
        return isSame ? row : undefined;
      },
    );
  }

  /** With no time or seal, now. */
  static async asOf(ledger: Ledger, asOf?: string): Promise<Moment> {
    const heads = (await ledger.current()).heads().map(({ head, ...place }) => ({ ...place, hash: head }));
    if (asOf === undefined) return Moment.at(ledger, heads);
    return new Moment(
      heads.map(({ stream }) => stream),
      await streamsAsOf(ledger, asOf),
    );
  }

  async view<Kind extends StreamKind>(kind: Kind, id: string): Promise<View<Kind>> {
    return viewOf<Kind>(await this.existingRow(kind, id));
  }

  async views<Kind extends StreamKind>(kind: Kind): Promise<Map<string, View<Kind>>> {
    const views = new Map<string, View<Kind>>();
    for (const id of this.ids(kind)) {
      const row = await this.row(streamName(kind, id));
      if (row.revision > 0) views.set(id, viewOf<Kind>(row));
    }
    return views;
  }

  async read(id: string): Promise<ScoredRead> {
    return scoredReadOf(await this.existingRow('read', id));
  }

  /** Undefined where the stream has no event. */
  async state<Kind extends StreamKind>(kind: Kind, id: string): Promise<StateOf<Kind> | undefined> {
    const { revision, state } = await this.source(streamName(kind, id));
    return revision > 0 ? (state as StateOf<Kind>) : undefined;
  }

  async evidence(study: string): Promise<Evidence> {
    if ((await this.view('study', study)).planVersion === 0) throw noPlan(study);
    const items = new Map<string, ScoredRead>();
    const catalogue = {
      reads: await this.views('read'),
      runs: await this.views('run'),
      studies: await this.views('study'),
      items: (id: string) => items.get(id)!,
      setState: (id: string) => this.state('set', id),
      runState: async (id: string) => (await this.state('run', id))!,
      studyState: async (id: string) => (await this.state('study', id))!,
    };
    const evidence = await gatherEvidence(catalogue, study);
    for (const id of evidence.reads.keys()) items.set(id, await this.read(id));
    return evidence;
  }

  private ids(kind: StreamKind): string[] {
    return this.streams.filter((stream) => kindOf(stream) === kind).map(idOf);
  }

  private async row(stream: string): Promise<StreamRow> {
    const known = this.folded.get(stream) ?? this.ready(stream);
    return known ?? this.folded.set(stream, await rowOf(this.source, stream)).get(stream)!;
  }

  private async existingRow(kind: StreamKind, id: string): Promise<StreamRow> {
    const row = await this.row(streamName(kind, id));
    if (row.revision > 0) return row;
    const others = this.ids(kind).filter((other) => other !== id);
    throw new LedgerError('not_found', `There is no ${kind} ${JSON.stringify(id)}.${suggestion(id, others)}`);
  }
}
