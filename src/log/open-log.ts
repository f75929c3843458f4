import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerError, messageOf } from '../../events/errors';
import type { EventLog } from './event-log';
import { noLedger, splitConnectionString } from './location';

export const isRemote = (location: string): boolean => /^[a-z][a-z+]*:\/\//i.test(location);

/** Opens the log at a folder or a connection string. Each engine's client is loaded only when it is used. */
export async function openLog(location: string, { create }: { create: boolean }): Promise<EventLog> {
  if (location === '')
    throw new LedgerError('usage', '--ledger or DRAWLEDGER_LEDGER is empty. Name a ledger, or leave it out.');
  return isRemote(location) ? openServer(location, create) : openFolder(location, create);
}

async function openServer(location: string, create: boolean): Promise<EventLog> {
  const server = splitConnectionString(location);
  if (/^postgres(ql)?$/.test(server.scheme)) {
    const { PostgresLog } = await import('./postgres.log');
    return PostgresLog.open(server, create);
  }
  if (/^(esdb|kurrentdb)(\+discover)?$/.test(server.scheme)) {
    const { EventStoreLog } = await import('./eventstore.log');
    return EventStoreLog.open(server, create);
  }
  throw new LedgerError('usage', `A ledger is a folder, postgres://… or esdb://…, not ${server.scheme}://….`);
}

async function openFolder(folder: string, create: boolean): Promise<EventLog> {
  const file = join(folder, 'log.db');
  if (!create && !existsSync(file)) throw noLedger(folder);
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new LedgerError('unavailable', `Cannot use ${folder} as a ledger folder: ${messageOf(error)}.`);
  }
  const { SqliteLog } = await import('./sqlite.log');
  return new SqliteLog(file);
}
