import { stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { LedgerError } from '../../events/errors';
import type { HashedFile } from '../../events/run.events';
import { fileError } from '../files';
import { checkpointHash, hashFile, hashFiles, lackOfWeights, modelFilesIn } from '../sidecar/checkpoint';

/** A checkpoint or a mix on this machine. */
export interface Artifact {
  sha256: string;
  /** What its files' paths are relative to. */
  folder: string;
  files: HashedFile[];
  /** Where it goes in a repository, unless the user says. */
  defaultPath: string;
}

/** A pickle of the Trainer's arguments, which can hold the Hub token. */
const NEVER_UPLOADED = /(^|\/)training_args\.bin$/;
const ONLY_FOR_RESUMING = /(^|\/)(optimizer|scheduler|scaler|rng_state)[^/]*(\/|\.(pt|pth|bin)$)|optim_states\.pt$/;

const isShared = ({ path }: { path: string }, withOptimizer = false): boolean =>
  !NEVER_UPLOADED.test(path) && (withOptimizer || !ONLY_FOR_RESUMING.test(path));

export async function checkpointAt(path: string, run: string, withOptimizer?: boolean): Promise<Artifact> {
  const folder = resolve(path);
  if (!(await isFolder(path))) throw new LedgerError('usage', `${path} is a file, and a checkpoint is a folder.`);
  const listed = await modelFilesIn(folder);
  const lack = await lackOfWeights(folder, listed);
  if (lack) throw new LedgerError('refused', `${path} is not a whole checkpoint: ${lack}.`);
  const files = await hashFiles(
    folder,
    listed.filter((file) => isShared(file, withOptimizer)),
  );
  return { sha256: checkpointHash(files), folder, files, defaultPath: `${run}/${basename(folder)}` };
}

export async function mixAt(path: string, study: string): Promise<Artifact> {
  if (await isFolder(path)) throw new LedgerError('usage', `${path} is a folder, and a mix is one file.`);
  const sha256 = await hashFile(path);
  const files = [{ path: basename(path), sha256, bytes: (await stat(path)).size }];
  return { sha256, folder: dirname(resolve(path)), files, defaultPath: `${study}/${sha256.slice(0, 12)}` };
}

async function isFolder(path: string): Promise<boolean> {
  try {
    return (await stat(path)).isDirectory();
  } catch (error) {
    throw fileError('read', path, error);
  }
}
