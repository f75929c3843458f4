import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { kindOf } from '../../events/streams';
import { entriesOf } from '../log/chunk';
import type { Ledger } from './ledger';
import { localFolder } from './location';
import { type Progress, runTasks } from './parallel';
import { ReadModels, START } from './read-models';
import type { StreamTask } from './tasks';

export interface LogSize {
  streams: number;
  events: number;
}

export const sizeOf = (streams: StreamTask[]): LogSize => ({
  streams: streams.length,
  events: streams.reduce((events, { revision }) => events + revision, 0),
});

/** Folds the whole log into new read models. Queries use the old ones until the new are swapped in whole. */
export async function rebuild(ledger: Ledger, progress?: Progress): Promise<LogSize> {
  const revisions = new Map<string, number>();
  let bookmark = START;
  for await (const { stream, revision, position, head } of entriesOf(ledger.log)) {
    revisions.set(stream, revision);
    bookmark = { position, previous: bookmark.position, head };
  }
  const streams = [...revisions].map(([stream, revision]) => ({ stream, revision }));
  const { events } = sizeOf(streams);

  const folder = mkdtempSync(join(localFolder(ledger.location), 'rebuilding-'));
  const rebuilt = new ReadModels(join(folder, 'read-models.db'));
  try {
    // A read's row must reflect at least what its set's row does, so reads wait for the rest.
    let doneBefore = 0;
    for (const isRead of [false, true]) {
      const part = streams.filter(({ stream }) => (kindOf(stream) === 'read') === isRead);
      const tasks = runTasks(
        ledger,
        'project',
        part,
        (task) => task,
        (done) => progress?.(doneBefore + done, events),
      );
      for await (const rows of tasks) rebuilt.commit(rebuilt.progress().commits, bookmark, rows);
      doneBefore = sizeOf(part).events;
    }
    ledger.readModels.replaceWith(rebuilt.file);
  } finally {
    rebuilt.close();
    rmSync(folder, { recursive: true });
  }
  ledger.streams.clear();
  return { streams: streams.length, events };
}
