import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { sha256 } from '../../events/json';
import { PROJECTION_VERSION } from '../../projections/models';
import { isRemote } from '../log/open-log';

/** Where this machine keeps its own files for a ledger: beside an embedded log, or in the user's cache. */
export function localFolder(location: string): string {
  if (!isRemote(location)) return location;
  const folder = join(envPaths('drawledger', { suffix: '' }).cache, sha256(location).slice(0, 16));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export const readModelsFile = (location: string): string =>
  join(localFolder(location), `read-models-${PROJECTION_VERSION}.db`);
