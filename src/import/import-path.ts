import { createWriteStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { bytesOf } from '../files';
import { type ImportReport, Importer, type Target } from './importer';
import { batch } from './batch.format';
import { inspectFormat } from './inspect/inspect.format';
import { readJsonLog, readZipLog } from './inspect/log';
import { judgeRaw } from './judge-raw.format';
import { delimitedSheet } from './table/delimited.sheet';
import { jsonArraySheet, jsonLinesSheet } from './table/json.sheet';
import { tableFormat } from './table/table.format';
import { trainerState } from './trainer-state.format';
import type { ImportOptions } from './options';
import type { Format } from './prepared';
import { type FormatName, recognise } from './recognise';
import { type OnBytes, openSource, type SourceFile, withScratchFolder } from './source-file';

const FORMATS: Record<Exclude<FormatName, 'export'>, Format> = {
  judgeRaw,
  completions: judgeRaw,
  trainerState,
  inspectZip: inspectFormat(readZipLog),
  inspectJson: inspectFormat(readJsonLog),
  batch,
  jsonLines: tableFormat(jsonLinesSheet),
  jsonArray: tableFormat(jsonArraySheet),
  delimited: tableFormat(delimitedSheet),
};

export async function importPath(
  target: Target,
  path: string,
  options: ImportOptions,
  onBytes?: OnBytes,
): Promise<ImportReport> {
  const importer = new Importer(target);
  const found = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) await importFile(importer, await openSource(join(path, 'judge_raw.json')), options);
  else if (path !== '-' && !found?.isFIFO())
    await importFile(importer, await openSource(path, undefined, onBytes), options);
  else {
    // A source is read more than once, which a pipe does not allow.
    await withScratchFolder(async (folder) => {
      await pipeline(bytesOf(path), createWriteStream(join(folder, 'input')));
      const file = await openSource(join(folder, 'input'), 'standard input', onBytes);
      await importFile(importer, { ...file, stem: `stdin-${file.sha256.slice(0, 8)}` }, options);
    });
  }
  return importer.report();
}

async function importFile(importer: Importer, file: SourceFile, options: ImportOptions): Promise<void> {
  const name = await recognise(file);
  if (name === 'export') return importer.restore(file);
  await importer.store(await FORMATS[name](file, options, importer.notes), options);
}
