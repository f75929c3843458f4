import { generateItems, type GenerateTask } from '../generate/generations';
import { judgeSlots, type JudgeTask } from './draws';
import { allEnded, type Job } from './job';

export type Task = JudgeTask | GenerateTask;

/** Runs tasks until they are done or the job stops. What a task leaves undone stays in the log for the next round. */
export type RunTasks = (tasks: Task[]) => Promise<void>;

export const CALLS_A_TASK = 64;

/** The one handler, in process and on a queue's workers. */
export const handle = (job: Job, task: Task): Promise<void> =>
  task.kind === 'judge' ? judgeSlots(job, task) : generateItems(job, task);

/** Enough to keep every lane busy while some tasks wait for their last call. */
export const tasksAtOnce = (concurrency: number): number => Math.ceil(concurrency / CALLS_A_TASK) + 2;

export function inParallel(job: Job, tasks: Task[], width: number, run: (task: Task) => Promise<void>): Promise<void> {
  let next = 0;
  const take = async (): Promise<void> => {
    try {
      while (next < tasks.length && !job.stop) await run(tasks[next++]!);
    } catch (error) {
      job.halt('failed', 'A task failed.');
      throw error;
    }
  };
  return allEnded(Array.from({ length: width }, take));
}

/** Gives `use` the means to run tasks, here or on the job's queue. A missing key or Redis is met before anything is written. */
export async function withRunner(job: Job, providers: string[], use: (run: RunTasks) => Promise<void>): Promise<void> {
  const { queue, batch } = job.options;
  // A batch runs at the provider, so it needs no worker.
  if (queue && !batch) return (await import('./queue/dispatch')).withQueue(job, queue, use);
  for (const name of providers) await job.provider(name);
  return use((tasks) => inParallel(job, tasks, tasksAtOnce(job.throttle.most), (task) => handle(job, task)));
}

const IDLE_ROUND_MS = 500;

/** Repeats a round until it finds no work. A round that made no call met only what others hold. */
export async function inRounds(job: Job, round: () => Promise<'finished' | void>): Promise<void> {
  let told = false;
  while (!job.stop) {
    const [calls, streak] = [job.counts.calls, job.throttle.streak];
    const started = Date.now();
    if ((await round()) === 'finished' || job.stop) return;
    if (job.counts.calls > calls || job.throttle.streak > streak) continue;
    if (!told && !job.options.batch)
      job.options.notify?.('Waiting for work that another job has claimed. If it died, its claim lapses in seconds.');
    told = true;
    await job.sleep(Math.max(IDLE_ROUND_MS, Date.now() - started));
  }
}
