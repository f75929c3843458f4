import type { MixRowCounts } from '../../events/plan';
import type { MixBuilt, ProjectionMeasured } from '../../events/study.events';
import { fitProjection, type ProjectionFit } from './projection-gate';
import type { StudyState } from './study.fold';

export interface MixSummary extends MixRowCounts {
  study: string;
  cell: string;
  sha256: string;
  seed: number | null;
  /** The reads that kept its rows. */
  reads: string[];
}

export interface StudySummary {
  id: string;
  /** 0 until a plan is registered. */
  planVersion: number;
  mixes: MixSummary[];
  projections: ProjectionFit[];
}

export const summariseMix = ({ study, cell, sha256, seed, rows, generic }: MixBuilt): MixSummary => ({
  study,
  cell,
  sha256,
  seed: seed ?? null,
  reads: [...new Set(rows.map(({ read }) => read))],
  positive: rows.filter(({ role }) => role === 'positive').length,
  negative: rows.filter(({ role }) => role === 'negative').length,
  generic,
});

// A fit takes a good part of a second, and a study is summarised again at each of its events.
const fits = new WeakMap<ProjectionMeasured, ProjectionFit>();

export const summariseStudy = ({ id, plans, mixes, projections }: StudyState): StudySummary => ({
  id,
  planVersion: plans.length,
  mixes: mixes.map(summariseMix),
  projections: projections.map(
    (measured) => fits.get(measured) ?? fits.set(measured, fitProjection(measured)).get(measured)!,
  ),
});
