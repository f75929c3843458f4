import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { packagePath } from '../package-root';

const MOST_THREADS = 8;

/** A replay is often followed by another, which then finds its threads started and their code compiled. */
const IDLE_MS = 20_000;

/** The threads that run task.worker.ts for one ledger. */
export const startThreads = (): Piscina =>
  new Piscina({
    filename: packagePath('dist/src/ledger/task.worker.js'),
    name: 'runInWorker',
    minThreads: 0,
    maxThreads: Math.min(availableParallelism(), MOST_THREADS),
    idleTimeout: IDLE_MS,
    concurrentTasksPerWorker: 2,
    // The clients of the remote engines need their thread's event loop between tasks.
    atomics: 'disabled',
  });
