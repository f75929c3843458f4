import { type StreamKind, streamName } from '../../events/streams';
import type { Catalogue } from '../../projections/study/evidence';
import type { Ledger } from '../ledger/ledger';
import { type ScoredRead, scoredReadOf, type View } from '../ledger/read-models';

/** The ledger as it stands, or as it would with some reads `replayed`. Each list is read when it is first wanted. */
export async function catalogueOf(ledger: Ledger, replayed: Map<string, ScoredRead> = new Map()): Promise<Catalogue> {
  const readModels = await ledger.current();
  const byId = <Kind extends Exclude<StreamKind, 'tokens'>>(kind: Kind): Map<string, View<Kind>> =>
    new Map(readModels.views(kind).map((view) => [view.id, view]));
  let reads: Catalogue['reads'] | undefined;
  let runs: Catalogue['runs'] | undefined;
  return {
    get reads() {
      return (reads ??= new Map([...byId('read')].map(([id, view]) => [id, replayed.get(id)?.view ?? view])));
    },
    get runs() {
      return (runs ??= byId('run'));
    },
    studies: byId('study'),
    items: (id) =>
      replayed.get(id) ?? scoredReadOf(readModels.row(streamName('read', id)) ?? ledger.missing('read', id)),
    async setState(id) {
      const { revision, state } = await ledger.load('set', id);
      return revision > 0 ? state : undefined;
    },
    runState: async (id) => (await ledger.load('run', id)).state,
    studyState: async (id) => (await ledger.load('study', id)).state,
  };
}
