import type { StepLogged } from '../../events/run.events';
import { standingSteps } from '../../projections/run/curve';
import type { RunState } from '../../projections/run/run.fold';
import type { Folded } from './fold';
import type { Ledger } from './ledger';
import { type Page, pageOfPositions, type PageRequest } from './page';

export interface CurvePoint {
  step: number;
  metrics: Record<string, unknown>;
}

/** A run's standing steps. With `mostPoints`, a longer curve is thinned to evenly spaced steps that include its ends. */
export async function curveOf(ledger: Ledger, id: string, mostPoints?: number): Promise<CurvePoint[]> {
  const run = await ledger.loadExisting('run', id);
  const rows = standingSteps(run.state);
  return pointsAt(ledger, run, rows, stepsOf(run.state, rows, mostPoints));
}

export async function curvePage(
  ledger: Ledger,
  id: string,
  request: PageRequest & { points?: number },
): Promise<Page<CurvePoint>> {
  const run = await ledger.loadExisting('run', id);
  const rows = standingSteps(run.state);
  const page = pageOfPositions(stepsOf(run.state, rows, request.points), request);
  return { ...page, nodes: await pointsAt(ledger, run, rows, page.nodes) };
}

function stepsOf({ steps }: RunState, rows: number[], most = Infinity): number[] {
  const all = rows.map((row) => steps.step[row]!).filter((step, index, sorted) => step !== sorted[index - 1]);
  if (all.length <= most) return all;
  return Array.from(
    { length: most },
    (_, point) => all[Math.round((point * (all.length - 1)) / Math.max(1, most - 1))]!,
  );
}

/** The rows of one step, such as its training and its evaluation metrics, are merged. */
async function pointsAt(ledger: Ledger, run: Folded<RunState>, rows: number[], steps: number[]): Promise<CurvePoint[]> {
  const points = new Map(steps.map((step): [number, CurvePoint] => [step, { step, metrics: {} }]));
  const { step: stepOf, revision: revisionOf } = run.state.steps;
  const revisions = rows.filter((row) => points.has(stepOf[row]!)).map((row) => revisionOf[row]!);
  for (const revision of revisions.sort((a, b) => a - b)) {
    const { step, metrics } = JSON.parse((await ledger.records.recordAt(run, revision)).json) as StepLogged;
    points.get(step)!.metrics = { ...points.get(step)!.metrics, ...metrics };
  }
  return [...points.values()];
}
