import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

const FOLDER = resolve(process.env.DRAWLEDGER_TEST_DATA ?? join(__dirname, '../../../shared/data'));

/** Other people's files, which are kept outside the repository. */
export function realFile(path: string) {
  const file = join(FOLDER, path);
  if (!existsSync(file)) throw new Error(`${file} is missing. DRAWLEDGER_TEST_DATA names the folder of real files.`);
  return file;
}
