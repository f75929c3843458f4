import { headsOf } from '../log/chunk';
import type { Ledger } from './ledger';
import { type Progress, runTasks } from './parallel';
import { type LogSize, sizeOf } from './rebuild';
import type { Fault, VerifyTask } from './tasks';

export interface Verification extends LogSize {
  ok: boolean;
  faults: Fault[];
}

/** Recomputes every hash, and holds the read models against what the log folds to. */
export async function verify(ledger: Ledger, progress?: Progress): Promise<Verification> {
  // Taken first, so that a stream which is new since then cannot look lost.
  const seen = ledger.readModels.heads();
  const heads = await headsOf(ledger.log);
  const faults: Fault[] = seen
    .filter(({ stream }) => !heads.has(stream))
    .map(({ stream, revision }) => ({
      stream,
      message: `It is gone, though this machine has seen ${revision} of its events.`,
    }));

  const streams = [...heads.values()];
  const prepare = ({ stream, revision }: (typeof streams)[number]): VerifyTask => ({
    stream,
    revision,
    row: ledger.readModels.row(stream),
  });
  for await (const results of runTasks(ledger, 'verify', streams, prepare, progress)) {
    faults.push(...results.filter((fault) => fault !== null));
  }
  return { ok: faults.length === 0, ...sizeOf(streams), faults };
}
