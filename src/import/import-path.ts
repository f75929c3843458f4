import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type ImportReport, Importer, type Target } from './importer';
import { judgeRaw } from './judge-raw.format';
import type { ImportOptions } from './options';
import { type OnBytes, openSource } from './source-file';

export async function importPath(
  target: Target,
  path: string,
  options: ImportOptions,
  onBytes?: OnBytes,
): Promise<ImportReport> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const file = await openSource(isFolder ? join(path, 'judge_raw.json') : path, undefined, onBytes);
  const importer = new Importer(target);
  await importer.store(await judgeRaw(file, options, importer.notes), options);
  return importer.report();
}
