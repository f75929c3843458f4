import type { StepLogged } from '../../events/run.events';
import { standingSteps } from '../../projections/run/curve';
import { chunksOf, eventsOf } from '../log/chunk';
import type { Ledger } from './ledger';

export interface CurvePoint {
  step: number;
  metrics: Record<string, unknown>;
}

/**
 * A run's standing steps, with the rows of one step merged.
 * With `mostPoints`, a longer curve is thinned to evenly spaced steps that include its first and last.
 */
export async function curveOf(ledger: Ledger, id: string, mostPoints = Infinity): Promise<CurvePoint[]> {
  const { stream, state } = await ledger.loadExisting('run', id);
  const rows = standingSteps(state);
  const steps = rows.map((row) => state.steps.step[row]!).filter((step, index, all) => step !== all[index - 1]);
  const count = Math.min(steps.length, mostPoints);
  const points = new Map<number, CurvePoint>();
  for (let point = 0; point < count; point++) {
    const step = steps[Math.round((point * (steps.length - 1)) / Math.max(1, count - 1))]!;
    points.set(step, { step, metrics: {} });
  }
  const wanted = new Set(
    rows.filter((row) => points.has(state.steps.step[row]!)).map((row) => state.steps.revision[row]!),
  );

  let revision = 0;
  for await (const chunk of chunksOf(ledger.log, stream)) {
    for (const [, , event] of eventsOf(chunk)) {
      if (!wanted.has(++revision)) continue;
      const { step, metrics } = event as StepLogged;
      points.get(step)!.metrics = { ...points.get(step)!.metrics, ...metrics };
    }
  }
  return [...points.values()];
}
