import { dirname } from 'node:path/posix';
import { downloadFile, HubApiError, type ListFileEntry, listFiles } from '@huggingface/hub';
import { sha256 } from '../../events/json';
import type { HashedFile } from '../../events/run.events';
import type { HubAccess, HubRepo } from './hub-access';

export interface Mismatch {
  path: string;
  expected: string;
  /** Null where the file is gone. */
  found: string | null;
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof HubApiError && statuses.includes(error.statusCode);

/** The files that a commit does not hold as stated. Large files are not downloaded: the Hub lists their SHA-256. */
export async function mismatchesAt(
  access: HubAccess,
  repo: HubRepo,
  commit: string,
  files: HashedFile[],
): Promise<Mismatch[]> {
  const at = { ...access, repo, revision: commit };
  const entries = new Map<string, ListFileEntry>();
  for (const folder of new Set(files.map(({ path }) => dirname(path)))) {
    try {
      for await (const entry of listFiles({ ...at, path: folder === '.' ? undefined : folder }))
        entries.set(entry.path, entry);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }

  const hashOf = async (entry: ListFileEntry | undefined): Promise<string | null> => {
    if (entry?.type !== 'file') return null;
    if (entry.size === 0) return sha256('');
    // This asks for the first byte only. A large file that was deleted from storage is still listed.
    const content = await downloadFile({ ...at, path: entry.path }).catch((error) =>
      hasStatus(error, 404, 410) ? null : Promise.reject(error),
    );
    return content && (entry.lfs?.oid ?? sha256(new Uint8Array(await content.arrayBuffer())));
  };

  const mismatches: Mismatch[] = [];
  for (const { path, sha256: expected } of files) {
    const found = await hashOf(entries.get(path));
    if (found !== expected) mismatches.push({ path, expected, found });
  }
  return mismatches;
}

export const describeMismatch = ({ path, expected, found }: Mismatch): string =>
  found === null ? `${path} is missing` : `${path} has the hash ${found}, not ${expected}`;
