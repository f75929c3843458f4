import type { CheckedEvent } from '../../events/check';
import { kindOf, streamName } from '../../events/streams';
import type { EventOf } from '../../events/vocabulary';
import { refOf } from '../../projections/lineage/ref';
import { type Flag, flagOfAttempt } from '../../projections/read/flags';
import type { ReadState } from '../../projections/read/read.fold';
import type { SetState } from '../../projections/set/set.fold';
import type { Ledger } from './ledger';

/** For each event that has just been stored, what its sender should hear about it, if anything. */
export async function flagsOf(ledger: Ledger, stored: CheckedEvent[]): Promise<(Flag | undefined)[]> {
  const reads = new Map<string, [ReadState, SetState | undefined]>();
  const flags: (Flag | undefined)[] = [];
  for (const { stream, event } of stored) {
    let readAndItsSet = reads.get(stream);
    if (!readAndItsSet && kindOf(stream) === 'read')
      reads.set(stream, (readAndItsSet = await readAndSet(ledger, stream)));
    if (readAndItsSet) {
      flags.push(flagOfAttempt(event as EventOf<'read'>, readAndItsSet[0], readAndItsSet[1]));
    } else if (event.type === 'run.started' && event.mix !== undefined) {
      const isKnown = (await ledger.current()).mentioning('study', refOf('mix', event.mix)).length > 0;
      const message = `No mix in the ledger has the hash ${event.mix}.`;
      flags.push(isKnown ? undefined : { code: 'mix_unknown', message });
    } else flags.push(undefined);
  }
  return flags;
}

async function readAndSet({ streams }: Ledger, stream: string): Promise<[ReadState, SetState | undefined]> {
  const read = (await streams.lastSeen(stream)).state as ReadState;
  if (read.opened?.set === undefined) return [read, undefined];
  return [read, (await streams.loadForAppend(streamName('set', read.opened.set))).state as SetState];
}
