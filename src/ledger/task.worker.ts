import type { EventLog } from '../log/event-log';
import { openLog } from '../log/open-log';
import { type StreamTask, TASKS } from './tasks';

export interface TaskBatch {
  name: keyof typeof TASKS;
  tasks: StreamTask[];
}

export async function runBatch(log: EventLog, { name, tasks }: TaskBatch): Promise<unknown[]> {
  const results: unknown[] = [];
  for (const task of tasks) results.push(await TASKS[name](log, task as never));
  return results;
}

let log: Promise<EventLog> | undefined;

/** What a worker thread runs. It serves one ledger, and is ended with its pool. */
export async function runInWorker(batch: TaskBatch & { location: string }): Promise<unknown[]> {
  return runBatch(await (log ??= openLog(batch.location, { create: false })), batch);
}
