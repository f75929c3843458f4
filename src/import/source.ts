import { createWriteStream, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { bytesOf, fileError } from '../files';
import { batch } from './batch.format';
import { completions } from './completions.format';
import { Importer, type ImportReport, type Target } from './importer';
import { inspectFormat } from './inspect/inspect.format';
import { readJsonLog, readZipLog } from './inspect/log';
import { judgeRaw } from './judge-raw.format';
import type { ImportOptions } from './options';
import type { Format } from './prepared';
import { type FormatName, recognise } from './recognise';
import { ask, type OnBytes, openSource, type SourceFile, withScratchFolder } from './source-file';
import { type FolderFile, kindOfFile } from './study/layout';
import { importFolder, type Listing } from './study/study-folder';
import { delimitedSheet } from './table/delimited.sheet';
import { jsonArraySheet, jsonLinesSheet } from './table/json.sheet';
import { tableFormat } from './table/table.format';
import { trainerState } from './trainer-state.format';

const FORMATS: Record<Exclude<FormatName, 'export'>, Format> = {
  judgeRaw,
  completions,
  trainerState,
  inspectZip: inspectFormat(readZipLog),
  inspectJson: inspectFormat(readJsonLog),
  batch,
  jsonLines: tableFormat(jsonLinesSheet),
  jsonArray: tableFormat(jsonArraySheet),
  delimited: tableFormat(delimitedSheet),
};

export interface Watcher {
  progress?: OnBytes;
  say?: (message: string) => void;
}

export async function importPath(
  target: Target,
  path: string,
  options: ImportOptions,
  { progress, say = () => {} }: Watcher = {},
): Promise<ImportReport> {
  const importer = new Importer(target);
  const found = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
  if (path.startsWith('hf://')) {
    const { fetchFromHub } = await import('./hub-source');
    const listing = await fetchFromHub(path, say, progress);
    if (listing.isFile) await importFile(importer, await listing.files[0]!.open(), options);
    else await importListing(importer, listing, options, progress);
  } else if (found?.isDirectory()) {
    await importListing(
      importer,
      { source: path, name: basename(resolve(path)), files: filesUnder(resolve(path)) },
      options,
      progress,
    );
  } else if (path === '-' || found?.isFIFO()) {
    // A source is read more than once, which a pipe does not allow.
    await withScratchFolder(async (folder) => {
      await pipeline(bytesOf(path), createWriteStream(join(folder, 'input')));
      const file = await openSource(join(folder, 'input'), 'standard input', progress);
      await importFile(importer, { ...file, stem: `stdin-${file.sha256.slice(0, 8)}` }, options);
    });
  } else await importFile(importer, await openSource(path, undefined, progress), options);
  return importer.report();
}

/** Hidden folders are passed over, and links to folders are not followed. */
function filesUnder(folder: string): FolderFile[] {
  let entries;
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw fileError('read', folder, error);
  }
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || entry.name === 'node_modules') return [];
    return entry.isDirectory() ? filesUnder(path) : { path: path.replaceAll(sep, '/'), open: () => openSource(path) };
  });
}

/** A folder with one file of results stands for that file. */
async function importListing(
  importer: Importer,
  listing: Listing,
  options: ImportOptions,
  progress?: OnBytes,
): Promise<void> {
  const [only, ...others] = listing.files.filter(({ path }) => kindOfFile(path));
  const standsAlone =
    only && others.length === 0 && ['draws', 'inspect', 'trainerState'].includes(kindOfFile(only.path)!);
  return standsAlone
    ? importFile(importer, await only.open(), options)
    : importFolder(importer, listing, options, progress);
}

const TABLES: FormatName[] = ['delimited', 'jsonLines', 'jsonArray'];

/** An option that the format has no use for would otherwise be ignored in silence. */
const FORMATS_OF_OPTIONS: [FormatName[], (keyof ImportOptions)[]][] = [
  [TABLES, ['item', 'question', 'draw', 'score', 'reply', 'error', 'splitBy', 'rowsAreItems', 'repeatsAreDraws']],
  [['batch'], ['idPattern', 'requests', 'as']],
  [['inspectZip', 'inspectJson'], ['scorer']],
  [[...TABLES, 'batch', 'inspectZip', 'inspectJson', 'judgeRaw'], ['read']],
];

async function importFile(importer: Importer, file: SourceFile, options: ImportOptions): Promise<void> {
  const name = await recognise(file);
  const unusable = FORMATS_OF_OPTIONS.flatMap(([formats, names]) => (formats.includes(name) ? [] : names));
  const misplaced = unusable.find((option) => options[option] !== undefined);
  if (misplaced) {
    const flag = `--${misplaced.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const hint = name === 'batch' ? ' Batch results are named and split with --id-pattern.' : '';
    throw ask(`${flag} does not apply to the format of ${file.source}.${hint}`);
  }
  if (name === 'export') return importer.restore(file);
  await importer.store(await FORMATS[name](file, options, importer.notes), options);
}
