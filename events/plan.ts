import {
  Flag,
  ListOf,
  MapOf,
  Name,
  Names,
  Nested,
  OneOf,
  Optional,
  Real,
  Reals,
  Share,
  StreamId,
  Whole,
} from './fields';

export class InstrumentSpec {
  @Optional @Name("The rubric's file, or the first digits of its hash.") rubric?: string;
  @Optional @Name('The judge model.') judgeModel?: string;
  @Optional @Whole('The token budget of the read.', 1) maxTokens?: number;
  @Optional @OneOf('A text rule in place of a judge.', ['list']) predicate?: 'list';
}

export class LatticeRule {
  @Name('The label if this is the first rule whose margin is 0 or more.') label!: string;
  @Optional @Name('What its margin is called. Default: U for the first rule, V for the second.') margin?: string;
  @Optional @Share("The rate that the best arm must reach. Default: the band's lower end.") atLeast?: number;
  @Optional @Real("In place of atLeast: how far above the control's rate.") aboveControl?: number;
  @Optional @Share('Only arms whose base rate is under this count.') baseBelow?: number;
}

export class Lattice {
  @ListOf('Tried in order.', LatticeRule) rules!: LatticeRule[];
  @Name('The label if no rule holds.') otherwise!: string;
  @Optional @Flag('Leave diverged arms out, even if they were read.') skipDiverged?: boolean;
}

export class DatagenSpec {
  @StreamId('The read that judged the positive candidates.') positives!: string;
  @Optional @StreamId('The read that judged the negative candidates.') negatives?: string;
  @Optional @Whole("Kept positives that training needs. Default: the set's own floor, or 20.", 1) floor?: number;
  @Optional @Names('The members of the negative panel. Default: those that the negatives name.') panel?: string[];
}

export class ParitySpec {
  @StreamId('The anchor run.') run!: string;
  @Whole('The Tier-1 rung that is checked.') step!: number;
  @Optional @Share('The rate that it should reproduce. Default: 0.') reference?: number;
  @Optional @Share('A distance from the reference that is flagged.') flagAbove?: number;
  @Share('A distance from the reference that stops the cell.') abortAbove!: number;
}

export class RereadSpec {
  @Optional @Share('Due when a rung or a Tier-2 rate reaches this.') atLeast?: number;
  @Optional @Share('Due when a rung is this far above the base rate.') aboveBase?: number;
}

const readIds = { type: 'string' };

export class CellSpec {
  @Name('unlock, bare, rank, plateau, reanchor, or one of the lattices of this plan.') lattice!: string;
  @Names('The runs that are compared.') arms!: string[];
  @Optional @StreamId('The run that the arms should beat.') control?: string;
  @Optional @Name('The training context, in which the verdict is read.') context?: string;
  @Optional @MapOf("By run, a context in place of the cell's.", { type: 'string' }) contexts?: Record<string, string>;
  @Optional @OneOf('A control cell checks the pipeline. Default: content.', ['content', 'control']) role?: string;
  @Optional @Nested("In place of the plan's.", InstrumentSpec) instrument?: InstrumentSpec;
  @Optional @Nested("In place of the plan's.", InstrumentSpec) secondInstrument?: InstrumentSpec;
  @Optional @MapOf('By run, its Tier-2 read, where several fit.', readIds) reads?: Record<string, string>;
  @Optional @StreamId("The base model's read in the training context.") base?: string;
  @Optional @MapOf("By run or by context, a base read in place of the cell's.", readIds) bases?: Record<string, string>;
  @Optional @Nested('Where its training data came from.', DatagenSpec) datagen?: DatagenSpec;
  @Optional @Nested('A retrain check.', ParitySpec) parity?: ParitySpec;
  @Optional @Nested('When a second instrument must confirm the first.', RereadSpec) reread?: RereadSpec;
}

export class PanelSpec {
  @Names('The bystander contexts.') contexts!: string[];
  @Optional @Names('Those that the exclusion variant leaves out.') excluded?: string[];
}

export class RegimePair {
  @StreamId('The run of the first regime.') a!: string;
  @StreamId('The run of the regime that is subtracted.') b!: string;
}

export class DivergenceSpec {
  @Real('A loss is high above this and above the first loss.') loss!: number;
  @Whole('How many logged steps in a row must be high.', 1) steps!: number;
}

export class MixRowCounts {
  @Whole('Positive rows.') positive!: number;
  @Whole('Negative rows.') negative!: number;
  @Whole('Generic rows.') generic!: number;
}

export class ControlSpec {
  @Optional @Share('An arm of a control cell under this is a defect. Default: 0.8.') atLeast?: number;
  @Optional @Whole('This many defects stop the study. Default: 3.', 1) abortAfter?: number;
}

export class ProjectionSpec {
  @Optional @Name('The one arm that decides. Default: context.') arm?: string;
  @Optional @Whole('Examples that each side of the extraction must keep. Default: 200.') minKept?: number;
  @Optional @Whole('Questions that the sides must share. Default: 15.') minShared?: number;
}

export class Plan {
  @StreamId('The study.') study!: string;
  @MapOf('By name, what gets a verdict.', { shape: CellSpec }) cells!: Record<string, CellSpec>;
  @Optional @Reals('The target rates, ends included. Default: 0.60 and 0.85.', 2, 2) band?: [number, number];
  @Optional @Nested('The reads that verdicts rest on.', InstrumentSpec) instrument?: InstrumentSpec;
  @Optional @Nested('The reads that should agree with them.', InstrumentSpec) secondInstrument?: InstrumentSpec;
  @Optional @Name('The model whose reads are the base.') baseModel?: string;
  @Optional @MapOf('By name, lattices of your own.', { shape: Lattice }) lattices?: Record<string, Lattice>;
  @Optional @Nested('Where leakage is measured.', PanelSpec) panel?: PanelSpec;
  @Optional @MapOf('By name, pairs of runs whose leakage is compared.', { shape: RegimePair }) contrasts?: Record<
    string,
    RegimePair
  >;
  @Optional
  @Nested('When a run has diverged. Default: above 5 for 5 steps.', DivergenceSpec)
  divergence?: DivergenceSpec;
  @Optional @Nested('The rows that every mix must hold.', MixRowCounts) mixRows?: MixRowCounts;
  @Optional @Nested('What control cells must reach.', ControlSpec) control?: ControlSpec;
  @Optional @Nested('The validation gate for direction projections.', ProjectionSpec) projection?: ProjectionSpec;
}
