import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerError, messageOf } from '../../events/errors';
import type { EventLog } from './event-log';

export const isRemote = (location: string): boolean => /^[a-z][a-z+]*:\/\//i.test(location);

/** Opens the log at a folder or a connection string. Each engine's client is loaded only when it is used. */
export async function openLog(location: string, { create }: { create: boolean }): Promise<EventLog> {
  if (isRemote(location)) {
    const scheme = location.slice(0, location.indexOf(':'));
    throw new LedgerError('usage', `A ledger is a folder, postgres://… or esdb://…, not ${scheme}://….`);
  }
  const file = join(location, 'log.db');
  if (!create && !existsSync(file)) {
    throw new LedgerError(
      'not_found',
      `There is no ledger at ${location}. Start one with "drawledger import" or "drawledger append", or name another with --ledger.`,
    );
  }
  try {
    mkdirSync(location, { recursive: true });
  } catch (error) {
    throw new LedgerError('unavailable', `Cannot use ${location} as a ledger folder: ${messageOf(error)}.`);
  }
  const { SqliteLog } = await import('./sqlite.log');
  return new SqliteLog(file);
}
