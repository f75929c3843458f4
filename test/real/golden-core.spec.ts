import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { differenceOf } from '../../projections/read/compare';
import { estimate } from '../../projections/read/rate';
import { wilson } from '../../projections/statistics/intervals';
import { pairedContrast } from '../../projections/statistics/paired';
import { failed, ledgerWith, opened, readOf, replied } from '../support/ledgers';
import { auditOf, codesOf, rateOfEvents } from '../support/rates';

const { meta, cases } = JSON.parse(readFileSync(join(__dirname, '../../../shared/golden.json'), 'utf8'));

function expectWithin(actual, expected, tolerance) {
  if (typeof expected === 'number') expect(Math.abs((actual ?? NaN) - expected)).toBeLessThanOrEqual(tolerance);
  else if (typeof expected !== 'object' || expected === null) expect(actual).toBe(expected);
  else for (const key of Object.keys(expected)) expectWithin(actual[key], expected[key], tolerance);
}

const golden = (group, compute, tolerances = {}) =>
  it.each<any>(cases[group])(`${group} $id`, async ({ input, expected, tolerance = meta.default_tolerance }) => {
    const actual = await compute(input);
    for (const key of Object.keys(expected)) expectWithin(actual[key], expected[key], tolerances[key] ?? tolerance);
  });

const difference = ({ k1, n1, k2, n2 }) => differenceOf(estimate({ k: k1, n: n1 }, n1), estimate({ k: k2, n: n2 }, n2));

golden('wilson', (counts) => ({ interval: wilson(counts) }));

golden('newcombe', (input) => ({ delta: difference(input).delta, interval: difference(input).newcombe95 }));

golden('exact_test', difference);

golden('worst_case_delta', ({ trained, base }) => {
  const { delta, worstCase } = differenceOf(estimate(trained, trained.N), estimate(base, base.N));
  return { parsed_delta: delta, floor_delta: worstCase![0] };
});

golden(
  'paired_contrast',
  ({ a, b }) => {
    const contrast = pairedContrast(a.map((row, index) => [row, b[index]].map(([k, n]) => ({ k, n }))))!;
    return { ...contrast, signs: { pos: contrast.up, neg: contrast.down, zero: contrast.ties } };
  },
  // The published digits came from NumPy's generator.
  { interval: 0.04 },
);

golden('closure', async (input) => {
  const { closure_k: k, closure_n: items, original_draws: slots } = input;
  const round = (size, lost, call) =>
    Array.from({ length: size }, (_, slot) => {
      const [item, draw] = [slot % items, Math.floor(slot / items)];
      return slot < lost
        ? failed('r', `c${item}`, draw, 529, { call })
        : replied('r', `c${item}`, draw, item < k ? 90 : 10, { call });
    });
  const { rate, draws, recovery } = await rateOfEvents([
    opened('r', slots / items),
    ...round(slots, input.original_dropped_draws, 'first'),
    ...round(input.refresh_attempted, input.refresh_dropped, 'second'),
  ]);
  return { rate, n_total_draws: draws.attempts, n_dropped_draws: draws.failed, recovery_rate: recovery!.rate };
});

golden('drop_gate', async ({ content_drops: dropped, total_draws: total }) => {
  const { warnings } = await rateOfEvents(readOf('r', 1, total - dropped, total));
  return { check_required: codesOf(warnings).includes('content_drops') };
});

golden('draw_class', async ({ stored }) => {
  const draw = { type: 'judge.imported', read: 'r', item: 'a', draw: 0, value: stored };
  const [item] = await auditOf(await ledgerWith([opened('r', 1), draw]));
  return { class: item!.attempts[0]!.outcome, score: item!.score };
});
