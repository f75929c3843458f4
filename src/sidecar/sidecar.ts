import { mkdir, mkdtemp, readFile, stat } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { LedgerError, messageOf } from '../../events/errors';
import { LedgerClient } from '../client';
import { fileError } from '../files';
import { hashFile } from './checkpoint';
import { describeHost } from './host';
import { runJob, STOP_SIGNALS } from './job';
import { repeat } from './pause';
import { RunRecorder } from './run-recorder';
import { type Delivery, POLL_MS, Shipper } from './shipper';
import { type Launch, replaceFile, type Say, Spool, syncPath } from './spool';
import { SpoolWriter } from './spool-writer';
import { savesIn } from './trainer-folder';
import { type ProxyOptions, VllmProxy } from './vllm-proxy';
import { WATCH_MS, Watcher } from './watcher';

export interface SidecarOptions extends Partial<ProxyOptions> {
  url: string;
  spool: string;
  drainSeconds: number;
  run?: string;
  watch?: string;
  mix?: string;
  platform?: string;
}

export interface SidecarReport extends Delivery {
  spool: string;
  /** Events that the sidecar observed and could neither spool nor send. */
  lost: number;
  /** The job's, if there was one. */
  exitCode?: number;
}

export interface Surroundings {
  /** The text of the Python emitter. */
  emitter: string;
  say: Say;
}

/** What is in place before the job starts. */
interface Setup {
  spool: Spool;
  launch?: Launch;
  recorder?: RunRecorder;
  watcher?: Watcher;
}

/** Runs the job, if there is one, and delivers what it reports. Once the job has started, nothing here throws. */
export async function runSidecar(
  options: SidecarOptions,
  command: string[],
  around: Surroundings,
): Promise<SidecarReport> {
  const { say } = around;
  const client = new LedgerClient({ url: options.url, retries: 0 });
  const hasJob = command.length > 0;
  if (options.watch !== undefined && !hasJob && !options.proxy && (await savesIn(options.watch)).length === 0) {
    throw new LedgerError('not_found', `There is no trainer_state.json in ${options.watch} or in a checkpoint there.`);
  }
  const setup = await (hasJob ? setUpSomewhere : setUp)(options, hasJob || !!options.proxy, around);
  const { spool, launch, recorder, watcher } = setup;
  const proxy = options.proxy && proxyFor(options as ProxyOptions, spool, launch ?? { name: 'unspooled' }, say);
  const proxyUrl = await proxy?.listen();
  if (proxyUrl) say(`Recording requests to ${proxyUrl} in the set ${options.set}.`);
  const writers = [recorder?.writer, proxy?.writer].filter((writer) => writer !== undefined);

  const [jobEnded, observed, cut] = [new AbortController(), new AbortController(), new AbortController()];
  const drain: { deadline?: NodeJS.Timeout } = {};
  // With no job there is no machine waiting to stop, so the drain goes on for as long as it gets somewhere.
  const shipper = new Shipper(spool, client, say, () => hasJob || drain.deadline?.refresh());
  if (!hasJob && !proxy && !watcher) observed.abort();
  const shipping = shipper.ship(observed.signal, cut.signal);
  const syncing = repeat(POLL_MS, jobEnded.signal, say, syncer(spool, writers));
  const watching = repeat(WATCH_MS, jobEnded.signal, say, async () => watcher?.look(launch, false, cut.signal));

  const exitCode = hasJob ? await runJob(command, environmentOf(setup, proxyUrl), say) : undefined;
  if (proxy && !hasJob) await stopSignal();
  void stopSignal().then(() => cut.abort());
  jobEnded.abort();

  const tell = (error: unknown): void => void (cut.signal.aborted || say(messageOf(error)));
  await Promise.all([syncing, watching, proxy?.close()]);
  await watcher?.look(launch, true, cut.signal).catch(tell);
  if (launch && exitCode !== undefined) await recorder?.recordExit(launch, exitCode).catch(tell);
  await syncer(spool, writers)().catch(tell);
  await Promise.all(writers.map((writer) => writer.close()));
  observed.abort();
  drain.deadline = setTimeout(() => cut.abort(), options.drainSeconds * 1000);
  await shipping;
  const lost = await sendUnspooled(writers, client, cut.signal);
  clearTimeout(drain.deadline);
  return { ...(await shipper.delivery()), spool: spool.folder, lost, exitCode };
}

async function setUp(options: SidecarOptions, isLaunch: boolean, { emitter, say }: Surroundings): Promise<Setup> {
  const spool = new Spool(options.spool);
  const { run, watch } = options;
  try {
    // A drain of a mistyped folder must not pass for a success.
    await (isLaunch || watch ? mkdir(spool.folder, { recursive: true }) : spool.files());
    const recorder = run === undefined ? undefined : await RunRecorder.open(spool, run, say);
    const watcher = recorder && watch !== undefined ? new Watcher(watch, recorder, say) : undefined;
    await watcher?.inherit(spool).catch((error) => say(fileError('read', watch!, error).message));
    if (!isLaunch) return { spool, recorder, watcher };
    await installEmitter(spool, emitter);
    const host = await describeHost(options.platform, process.env, say);
    const mix = options.mix === undefined ? undefined : await mixHash(options.mix, say);
    return { spool, recorder, watcher, launch: await spool.addLaunch(new Date(), { host, run, mix }) };
  } catch (error) {
    throw fileError(isLaunch || watch ? 'write' : 'read', spool.folder, error);
  }
}

const mixHash = (file: string, say: Say): Promise<string | undefined> =>
  hashFile(file).catch((error) => void say(`${fileError('read', file, error).message} No mix is recorded.`));

/** A job is worth more than its events, so it runs even where the spool cannot be written. */
async function setUpSomewhere(options: SidecarOptions, isLaunch: boolean, around: Surroundings): Promise<Setup> {
  try {
    return await setUp(options, isLaunch, around);
  } catch (error) {
    around.say(messageOf(error));
  }
  try {
    const spool = await mkdtemp(join(tmpdir(), 'drawledger-spool-'));
    around.say(`Spooling in ${spool} instead, which may not outlive this machine.`);
    return await setUp({ ...options, spool }, isLaunch, around);
  } catch (error) {
    around.say(`The job runs unrecorded: ${messageOf(error)}`);
    return { spool: new Spool(options.spool) };
  }
}

const pythonFolder = (spool: Spool): string => join(spool.folder, 'python');

async function installEmitter(spool: Spool, emitter: string): Promise<void> {
  const path = join(pythonFolder(spool), 'drawledger.py');
  if ((await readFile(path, 'utf8').catch(() => '')) === emitter) return;
  await mkdir(pythonFolder(spool), { recursive: true });
  await replaceFile(path, emitter);
}

const proxyFor = (options: ProxyOptions, spool: Spool, launch: Launch, say: Say): VllmProxy =>
  new VllmProxy(options, launch, new SpoolWriter(spool.fileOf(`${launch.name}-proxy`), say), say);

function environmentOf({ spool, launch, recorder }: Setup, proxyUrl: string | undefined): NodeJS.ProcessEnv {
  // Jobs print their environment and send it to trackers, and this one has no use for the token.
  const { DRAWLEDGER_TOKEN, ...env } = process.env;
  return {
    ...env,
    DRAWLEDGER_EVENTS: launch ? spool.fileOf(launch.name) : devNull,
    DRAWLEDGER_RUN: recorder?.run,
    DRAWLEDGER_PROXY: proxyUrl,
    PYTHONPATH: [env.PYTHONPATH, pythonFolder(spool)].filter(Boolean).join(delimiter),
  };
}

/** The job need not sync what it writes, and a pre-emption takes the page cache with it. */
function syncer(spool: Spool, writers: SpoolWriter[]): () => Promise<void> {
  const syncedSizes = new Map<string, number>();
  return async () => {
    await Promise.all(writers.map((writer) => writer.flush()));
    for (const file of await spool.files()) {
      const { size } = await stat(file);
      if (syncedSizes.get(file) !== size) await syncPath(file);
      syncedSizes.set(file, size);
    }
  };
}

const stopSignal = (): Promise<unknown> =>
  new Promise((resolve) => STOP_SIGNALS.forEach((signal) => process.on(signal, resolve)));

/** The last chance for what a full disk kept out of the spool. Gives the number of events that are lost. */
async function sendUnspooled(writers: SpoolWriter[], client: LedgerClient, cut: AbortSignal): Promise<number> {
  let lost = 0;
  for (const { held, dropped } of writers) {
    const report = held.length > 0 ? await client.appendLines(held.join('\n'), cut).catch(() => undefined) : undefined;
    lost += dropped + (report?.refused ?? held).length;
  }
  return lost;
}
