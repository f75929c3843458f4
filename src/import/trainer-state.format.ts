import { basename, dirname } from 'node:path';
import { readText } from '../files';
import { parseTrainerState, runEvents } from '../sidecar/trainer-state';
import { type Format, inBatches, type Opener } from './prepared';
import { LARGEST_RECORD_BYTES, type SourceFile } from './source-file';

/** `my-run/checkpoint-500/trainer_state.json` and `my-run.trainer_state.json` are both my-run. */
function defaultId({ source, stem }: SourceFile): string {
  const folder = dirname(source);
  const name = stem.replace(/[._-]?trainer_state$/, '');
  return name || basename(/^checkpoint-\d+$/.test(basename(folder)) ? dirname(folder) : folder) || stem;
}

/** A state holds the whole history up to its step, so each version of the file is a launch that supersedes the last. */
export const trainerState: Format = async (file, options, notes) => {
  const state = parseTrainerState(await readText(file.path, LARGEST_RECORD_BYTES), file.source);
  const [started, ...rest] = runEvents(state, options.run ?? defaultId(file), `import-${file.sha256.slice(0, 12)}`);
  notes.say(
    'limit',
    "A Trainer's state holds no checkpoint hash or training mix, and no step that a resume did again.",
  );
  return {
    file,
    format: 'trainer_state.json',
    reads: [],
    openers: [started as Opener],
    lastStep: state.step,
    entries: () => inBatches(rest, (event, index) => ({ event, place: `row ${index + 1} of log_history` })),
  };
};
