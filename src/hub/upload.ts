import { openAsBlob } from 'node:fs';
import { join, posix } from 'node:path';
import { commit, createRepo } from '@huggingface/hub';
import { LedgerError } from '../../events/errors';
import type { HashedFile } from '../../events/run.events';
import type { Artifact } from './artifact';
import { commitOf, type HubAccess, type HubRepo, onHub } from './hub-access';
import { describeMismatch, hasStatus, mismatchesAt } from './hub-files';

/** Files at a commit, which no later push can change. */
export interface Pin {
  sha256: string;
  repo: string;
  repoType: HubRepo['type'];
  commit: string;
  files: HashedFile[];
}

export interface Destination {
  repo: HubRepo;
  /** The folder in the repository. */
  path: string;
  /** For a repository that does not exist yet. */
  isPublic?: boolean;
}

type Content = Pick<Artifact, 'sha256' | 'files'>;

const placedIn = (path: string, files: HashedFile[]): HashedFile[] =>
  files.map((file) => ({ ...file, path: posix.join('.', path, file.path) }));

/** Safe to run again after any failure: files that are already there, as after a lost reply, are not committed twice. */
export async function upload(
  access: HubAccess,
  artifact: Artifact,
  to: Destination,
): Promise<Pin & { uploaded: boolean }> {
  const { accessToken } = access;
  if (!accessToken) throw new LedgerError('usage', 'Set HF_TOKEN to a token that may write to the repository.');
  const { repo, path } = to;
  const files = placedIn(path, artifact.files);
  return onHub(access, repo, async () => {
    const head = await commitOf(access, repo).catch(async (error) => {
      if (!hasStatus(error, 401, 404)) throw error;
      await createRepo({ ...access, accessToken, repo, visibility: to.isPublic ? 'public' : 'private' });
      return commitOf(access, repo);
    });
    if ((await mismatchesAt(access, repo, head, files)).length === 0) {
      return { sha256: artifact.sha256, repo: repo.name, repoType: repo.type, commit: head, files, uploaded: false };
    }

    const operations = await Promise.all(
      files.map(async (file, index) => ({
        operation: 'addOrUpdate' as const,
        path: file.path,
        content: await openAsBlob(join(artifact.folder, artifact.files[index]!.path)),
      })),
    );
    const title = `Upload ${path || artifact.sha256}`;
    const made = await commit({ ...access, repo, title, description: `SHA-256 ${artifact.sha256}`, operations });
    return { ...(await pinAt(access, artifact, to, made!.commit.oid)), uploaded: true };
  });
}

/** Pins files that are on the Hub already, once they are seen to be the right ones. */
export async function pinAt(
  access: HubAccess,
  content: Content,
  { repo, path }: Destination,
  revision: string,
): Promise<Pin> {
  const files = placedIn(path, content.files);
  return onHub(access, repo, async () => {
    const commit = await commitOf(access, repo, revision);
    const mismatches = await mismatchesAt(access, repo, commit, files);
    if (mismatches.length === 0) return { sha256: content.sha256, repo: repo.name, repoType: repo.type, commit, files };
    const faults = mismatches.map(describeMismatch).join('; ');
    throw new LedgerError('refused', `Nothing is pinned, because in ${repo.name} at ${commit} ${faults}.`);
  });
}
