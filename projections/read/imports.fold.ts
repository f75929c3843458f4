import type { ImportFinished, ImportStarted } from '../../events/import.events';
import type { Stamp } from '../stream-model';

export interface ImportRecord {
  sha256: string;
  source: string;
  format: string;
  mapping: Record<string, string>;
  cached: boolean;
  /** The file's slots were overwritten, and the read held no earlier version of them. */
  hidesFirstAttempts: boolean;
  /** Null while the import is running, or after it died. */
  finishedAt: string | null;
}

export function evolveImports(
  imports: ImportRecord[],
  event: ImportStarted | ImportFinished,
  { recordedAt }: Stamp,
  earlierAttempts: number,
): void {
  if (event.type === 'import.started') {
    const { sha256, source, format, mapping = {}, cached = false, overwritten = false } = event;
    const hidesFirstAttempts = overwritten && earlierAttempts === 0;
    imports.push({ sha256, source, format, mapping, cached, hidesFirstAttempts, finishedAt: null });
    return;
  }
  const position = imports.findIndex(({ sha256 }) => sha256 === event.sha256);
  // A file that changed after its import died can never be imported as it was, so its later version finishes both.
  for (const record of imports.slice(0, position + 1)) {
    if (record.source === imports[position]!.source) record.finishedAt ??= new Date(recordedAt).toISOString();
  }
}
