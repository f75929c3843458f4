import type { CheckpointSaved, MarginMeasured, RunEnded, RunStarted } from '../../events/run.events';
import type { CheckpointUploaded } from '../../events/upload.events';
import type { EventOf } from '../../events/vocabulary';
import type { Stamp, StreamModel } from '../stream-model';

export interface Launch {
  name: string | null;
  started?: RunStarted;
  ended?: RunEnded;
  /** The lowest step that it logged. */
  firstStep?: number;
  /** It logged a training loss. */
  trained?: boolean;
  /** Some row of it is not an evaluation's. */
  didMore?: boolean;
}

/** One entry per step event, in log order. The metrics themselves stay in the log. */
export interface StepColumns {
  revision: number[];
  /** A position in `launches`. */
  launch: number[];
  step: number[];
  /** Null for a row with no training loss, such as an evaluation. */
  loss: (number | null)[];
}

export interface RunState {
  id: string;
  /** In order of first appearance. */
  launches: Launch[];
  steps: StepColumns;
  checkpoints: { launch: number; event: CheckpointSaved }[];
  uploads: CheckpointUploaded[];
  importedRungs: Map<number, number>;
  margins: MarginMeasured[];
}

/** An event that names no launch belongs to the latest. */
function launchOf({ launches }: RunState, name: string | undefined): number {
  const known = name === undefined ? launches.length - 1 : launches.findLastIndex((launch) => launch.name === name);
  return known >= 0 ? known : launches.push({ name: name ?? null }) - 1;
}

const isNonFinite = (value: unknown): boolean => value === 'NaN' || value === 'Infinity' || value === '-Infinity';

function lossOf({ loss, grad_norm: gradientNorm }: Record<string, unknown>): number | null {
  // The Hugging Face Trainer logs a NaN loss as 0 by default, and only the gradient norm gives it away.
  if (loss === 0 && gradientNorm === 'NaN') return NaN;
  return typeof loss === 'number' || isNonFinite(loss) ? Number(loss) : null;
}

function evolve(state: RunState, event: EventOf<'run'>, { revision }: Stamp): void {
  switch (event.type) {
    case 'run.started': {
      const launch = state.launches[launchOf(state, event.launch)]!;
      const isFurtherStart = launch.started || (launch.name !== null && event.launch === undefined);
      if (isFurtherStart) state.launches.push({ name: event.launch ?? null, started: event });
      else launch.started = event;
      return;
    }
    case 'step.logged': {
      const position = launchOf(state, event.launch);
      const launch = state.launches[position]!;
      launch.firstStep = Math.min(launch.firstStep ?? Infinity, event.step);
      const loss = lossOf(event.metrics);
      launch.trained ||= loss !== null;
      launch.didMore ||= loss !== null || !Object.keys(event.metrics).some((name) => name.startsWith('eval'));
      state.steps.revision.push(revision);
      state.steps.launch.push(position);
      state.steps.step.push(event.step);
      state.steps.loss.push(loss);
      return;
    }
    case 'checkpoint.saved':
      return void state.checkpoints.push({ launch: launchOf(state, event.launch), event });
    case 'run.ended':
      return void (state.launches[launchOf(state, event.launch)]!.ended = event);
    case 'checkpoint.uploaded':
      return void state.uploads.push(event);
    case 'rung.imported':
      return void state.importedRungs.set(event.step, event.rate);
    case 'margin.measured':
      return void state.margins.push(event);
  }
}

export const runModel: StreamModel<RunState, EventOf<'run'>> = {
  initial: (id) => ({
    id,
    launches: [],
    steps: { revision: [], launch: [], step: [], loss: [] },
    checkpoints: [],
    uploads: [],
    importedRungs: new Map(),
    margins: [],
  }),
  evolve,
};
