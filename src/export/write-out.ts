import { createWriteStream } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { isLedgerError } from '../../events/errors';
import { fileError } from '../files';

/** To standard output, or to a file. An earlier backup of that name is replaced only once the new one is whole and on disk. */
export async function writeOut(text: AsyncIterable<string>, path?: string): Promise<void> {
  if (path === undefined) return pipeline(text, process.stdout, { end: false });
  const isDevice = await stat(path).then(
    (found) => !found.isFile(),
    () => false,
  );
  const partial = `${path}.${process.pid}.partial`;
  try {
    if (isDevice) return await pipeline(text, createWriteStream(path));
    await pipeline(text, createWriteStream(partial, { flush: true }));
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    throw isLedgerError(error) ? error : fileError('write', path, error);
  }
}
