import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const cleanUps: (() => unknown)[] = [];

/** Runs after the test file, latest first. */
export const cleanUpLater = (cleanUp: () => unknown) => void cleanUps.push(cleanUp);

afterAll(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'drawledger-'));
  cleanUpLater(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function scratchFile(name: string, content: string | Buffer) {
  const file = join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}

// Read models of remote ledgers would otherwise land in the user's own cache.
process.env.XDG_CACHE_HOME = scratchFolder();
