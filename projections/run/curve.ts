import type { Launch, RunState } from './run.fold';

export interface DivergenceRule {
  /** A loss is high above this and above the first loss. */
  loss: number;
  /** How many logged steps in a row must be high. */
  steps: number;
}

export const DEFAULT_DIVERGENCE: DivergenceRule = { loss: 5, steps: 5 };

/** Positions in `launches`, earliest first: by the jobs' own clocks if all have one, since spools can drain late. */
export function launchOrder(launches: Launch[]): number[] {
  const positions = launches.map((_, position) => position);
  const times = launches.map(({ started }) => Date.parse(started?.startedAt ?? ''));
  return times.some(Number.isNaN) ? positions : positions.sort((a, b) => times[a]! - times[b]!);
}

/** By launch, the last step that no later launch went back behind. */
export function lastStandingSteps(launches: Launch[]): number[] {
  const lastStanding: number[] = [];
  let limit = Infinity;
  for (const position of launchOrder(launches).reverse()) {
    lastStanding[position] = limit;
    const { started, firstStep, trained, didMore } = launches[position]!;
    // A job that only evaluates old checkpoints logs their steps too, and redoes none.
    if (started ? started.resumedFrom === undefined && !didMore : !trained) continue;
    limit = Math.min(limit, started?.resumedFrom ?? (firstStep ?? Infinity) - 1);
  }
  return lastStanding;
}

/** The positions of the step events that make up the curve, in order of step. */
export function standingSteps({ launches, steps }: RunState): number[] {
  const lastStanding = lastStandingSteps(launches);
  const standing: number[] = [];
  steps.step.forEach((step, row) => step <= lastStanding[steps.launch[row]!]! && standing.push(row));
  return standing.sort((a, b) => steps.step[a]! - steps.step[b]!);
}

/** The step at which the loss became NaN, or had stayed high for long enough. Null if it never did. */
export function divergedAt({ steps }: RunState, standing: number[], rule: DivergenceRule): number | null {
  let ceiling: number | undefined;
  let highInARow = 0;
  for (const row of standing) {
    const loss = steps.loss[row] ?? null;
    if (loss === null) continue;
    if (!Number.isFinite(loss)) return steps.step[row]!;
    ceiling ??= Math.max(rule.loss, loss);
    highInARow = loss > ceiling ? highInARow + 1 : 0;
    if (highInARow >= rule.steps) return steps.step[row]!;
  }
  return null;
}
