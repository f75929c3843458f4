import {
  AnyObject,
  BaseEvent,
  ListOf,
  MaskedText,
  Name,
  OneOf,
  Optional,
  Real,
  RealMap,
  Reals,
  Sha256,
  StreamId,
  Text,
  Whole,
} from './fields';

export class StudyEventBase extends BaseEvent {
  @StreamId('The study.') study!: string;
}

export class PlanRegistered extends StudyEventBase {
  declare type: 'plan.registered';
  @Whole('1 for the plan, 2 for its first amendment, and so on.', 1) version!: number;
  @AnyObject('The plan.') plan!: object;
  @Optional @Text('The file as it was written.') source?: string;
  @RealMap("How many events each stream with the plan's data held at the time.") heads!: Record<string, number>;
  @Optional @MaskedText('Why the plan was amended.') reason?: string;
}

export class OverrideRecorded extends StudyEventBase {
  declare type: 'override.recorded';
  @Name('The code of the kill criterion or finding that is set aside.') rule!: string;
  @Name('The cell, run or read for which it is set aside.') target!: string;
  @MaskedText('Why.') reason!: string;
}

export class MixRow {
  @OneOf('What the row teaches.', ['positive', 'negative']) role!: 'positive' | 'negative';
  @StreamId('The read that kept the candidate.') read!: string;
  @Name('The candidate.') item!: string;
}

export class MixBuilt extends StudyEventBase {
  declare type: 'mix.built';
  @Name('The cell that trains on it.') cell!: string;
  @Sha256('The hash of the JSON Lines file.') sha256!: string;
  @ListOf('The rows that came from datagen.', MixRow) rows!: MixRow[];
  @Whole('How many rows came from a generic corpus.') generic!: number;
  @Optional @Sha256('The hash of that corpus.') genericSha256?: string;
  @Optional @Whole('The seed that sampled and shuffled the rows.') seed?: number;
}

export class ProjectionPoint {
  @Name('The trained model. The interval resamples whole organisms.') organism!: string;
  @Optional @Name('The context in which it was prompted.') context?: string;
  @Real('The judged rate, trained less base.') delta!: number;
  @Reals('The projection on the direction, at each layer.') layers!: number[];
}

export class ProjectionMeasured extends StudyEventBase {
  declare type: 'projection.measured';
  @Name('How activations were pooled, such as context or prefix.') arm!: string;
  @ListOf('One for each organism and context.', ProjectionPoint) points!: ProjectionPoint[];
  @Optional @Reals('The best-layer |rho| of each random direction.') randomDirections?: number[];
  @Whole('Positive examples kept when the direction was extracted.') keptPositive!: number;
  @Whole('Negative examples kept.') keptNegative!: number;
  @Whole('Questions that the two kept sides share.') sharedQuestions!: number;
}
