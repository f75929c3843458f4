import { LedgerError } from '../../events/errors';
import { type ReadShift, readShift } from '../../projections/judging/shift';
import type { Ledger } from '../ledger/ledger';
import { scoredRead } from '../ledger/reads';

/** Item by item, how far two reads of the same completions agree: a judge and the list predicate, say. */
export async function agreementOf(ledger: Ledger, a: string, b: string): Promise<ReadShift> {
  const [left, right] = [await scoredRead(ledger, a), await scoredRead(ledger, b)];
  const sets = [left.view.set, right.view.set];
  // Item ids repeat from set to set, so a shared id alone does not mean a shared text.
  if (!sets.includes(null) && sets[0] !== sets[1]) {
    throw new LedgerError(
      'refused',
      `${a} and ${b} judge different sets (${sets.join(', ')}), so their items cannot be paired.`,
    );
  }
  return readShift(left, right);
}
