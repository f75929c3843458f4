import {
  AnyObject,
  BaseEvent,
  Flag,
  ListOf,
  Name,
  OneOf,
  Optional,
  Reals,
  Sha256,
  Share,
  StreamId,
  Time,
  Whole,
} from './fields';

export class HashedFile {
  @Name('Relative to the folder, with forward slashes.') path!: string;
  @Sha256('The hash of its bytes.') sha256!: string;
  @Optional @Whole('Its size.', 0, Number.MAX_SAFE_INTEGER) bytes?: number;
}

class RunEventBase extends BaseEvent {
  @StreamId('The training run.') run!: string;
  @Optional @Name('Tells one start of the job from the next. The sidecar fills it in.') launch?: string;
}

export class RunStarted extends RunEventBase {
  declare type: 'run.started';
  @Optional @Whole('The step of the checkpoint that this start resumes from.') resumedFrom?: number;
  @Optional @AnyObject('Hyperparameters. `model` names the base model.', { masked: true }) recipe?: object;
  @Optional @Name('The SHA-256 of the training mix.') mix?: string;
  @Optional @Time("By the job's clock. It orders launches whose events arrive out of turn.") startedAt?: string;
  @Optional @AnyObject('Where the job runs.', { masked: true }) host?: object;
}

export class StepLogged extends RunEventBase {
  declare type: 'step.logged';
  @Whole('The optimiser step.') step!: number;
  @AnyObject('What was logged. "NaN" and "Infinity" are kept as strings.') metrics!: Record<string, unknown>;
}

export class CheckpointSaved extends RunEventBase {
  declare type: 'checkpoint.saved';
  @Whole('The optimiser step.') step!: number;
  @Name('The hash that names the checkpoint.') sha256!: string;
  @Optional @ListOf('Its files.', HashedFile) files?: HashedFile[];
  @Optional @AnyObject("The adapter's configuration.", { masked: true }) adapter?: object;
}

export class RunEnded extends RunEventBase {
  declare type: 'run.ended';
  @Optional @Whole("The job's exit code.") exitCode?: number;
  @Optional @AnyObject('Closing figures, such as the best metric.') metrics?: Record<string, unknown>;
}

export class RungImported extends RunEventBase {
  declare type: 'rung.imported';
  @Whole('The step of the checkpoint.') step!: number;
  @Share("Another tool's Tier-1 rate, whose draws were not kept.") rate!: number;
}

export class MarginMeasured extends RunEventBase {
  declare type: 'margin.measured';
  @OneOf('Whether the adapter was applied.', ['base', 'trained']) side!: 'base' | 'trained';
  @Optional @Whole('The step of the checkpoint. It pairs a base measurement with its trained one.') step?: number;
  @Name('The context in which the pool was scored.') context!: string;
  @Optional @Flag('True for the training context, which the headline leaves out.') source?: boolean;
  @Name('The hash of the fixed pool of answers.') pool!: string;
  @Reals('The mean per-token log-probability of each positive answer, in pool order.') positive!: number[];
  @Reals('The same for each negative answer.') negative!: number[];
}
