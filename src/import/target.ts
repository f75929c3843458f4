import { isLedgerError } from '../../events/errors';
import { Ledger } from '../ledger/ledger';
import type { Target } from './importer';
import { withScratchFolder } from './source-file';

/** Opens the ledger that an import writes to. A dry run changes none, and starts none where there is none. */
export async function withTarget<T>(
  location: string,
  dryRun: boolean,
  use: (target: Target) => Promise<T>,
): Promise<T> {
  const using = async (where: string, rehearsal?: Target['rehearsal']): Promise<T> => {
    const ledger = await Ledger.open(where, { create: true });
    return use({ ledger, rehearsal }).finally(() => ledger.close());
  };
  if (!dryRun) return using(location);
  const original = await Ledger.open(location).catch((error: unknown) => {
    if (isLedgerError(error) && error.code === 'not_found') return undefined;
    throw error;
  });
  return withScratchFolder((folder) => using(folder, { original })).finally(() => original?.close());
}
