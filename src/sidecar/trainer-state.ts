import { LedgerError, messageOf } from '../../events/errors';
import { isJsonObject, type Json, type JsonObject, parseJson } from '../../events/json';
import type { RunEnded, RunStarted, StepLogged } from '../../events/run.events';

export const TRAINER_STATE_FILE = 'trainer_state.json';

export interface LoggedRow {
  step: number;
  metrics: JsonObject;
}

/** What a Hugging Face Trainer's trainer_state.json says. */
export interface TrainerState {
  step: number;
  rows: LoggedRow[];
  /** The hyperparameters that the file happens to hold. */
  recipe: JsonObject;
  closing: JsonObject;
}

const RECIPE_FIELDS = ['max_steps', 'train_batch_size', 'logging_steps', 'eval_steps', 'save_steps'];
const CLOSING_FIELDS = ['global_step', 'epoch', 'best_metric', 'best_global_step', 'total_flos'];

const isStep = (value: Json | undefined): value is number => Number.isInteger(value) && (value as number) >= 0;

const pick = (source: JsonObject, names: string[]): JsonObject =>
  Object.fromEntries(names.flatMap((name) => (source[name] == null ? [] : [[name, source[name]]])));

/** `place` names the file in errors. */
export function parseTrainerState(text: string, place: string): TrainerState {
  let state: Json;
  try {
    state = parseJson(text.trim());
  } catch (error) {
    throw new LedgerError('malformed', `${place} is not whole JSON: ${messageOf(error)}.`);
  }
  if (!isJsonObject(state) || !isStep(state.global_step) || !Array.isArray(state.log_history)) {
    throw new LedgerError('malformed', `${place} is not a Trainer's state: it needs "global_step" and "log_history".`);
  }
  return {
    step: state.global_step,
    rows: rowsOf(state.log_history, place),
    recipe: pick(state, RECIPE_FIELDS),
    closing: pick(state, CLOSING_FIELDS),
  };
}

/** A step holds each metric once, so those of a second evaluation at one step are named `eval_loss#2`. */
function rowsOf(history: Json[], place: string): LoggedRow[] {
  const times = new Map<string, number>();
  return history.map((row, index) => {
    if (!isJsonObject(row) || !isStep(row.step)) {
      throw new LedgerError('malformed', `${place}: row ${index + 1} of "log_history" has no whole-number "step".`);
    }
    const { step, ...metrics } = row;
    const key = JSON.stringify([step, Object.keys(metrics).sort()]);
    const time = (times.get(key) ?? 0) + 1;
    times.set(key, time);
    if (time === 1) return { step, metrics };
    return {
      step,
      metrics: Object.fromEntries(Object.entries(metrics).map(([name, value]) => [`${name}#${time}`, value])),
    };
  });
}

export const stepEvents = (rows: LoggedRow[], run: string, launch?: string): StepLogged[] =>
  rows.map((row) => ({ type: 'step.logged', run, launch, ...row }));

/** The whole file as one launch of a run. */
export const runEvents = (
  state: TrainerState,
  run: string,
  launch?: string,
): (RunStarted | StepLogged | RunEnded)[] => [
  { type: 'run.started', run, launch, recipe: state.recipe },
  ...stepEvents(state.rows, run, launch),
  { type: 'run.ended', run, launch, metrics: state.closing },
];
