import fc from 'fast-check';
import { auditItems } from '../../src/ledger/audit';
import { startApp } from '../operations/support';
import { fuzzRuns } from '../support/fuzzing';
import { jsonLines } from '../support/ledgers';
import { anyEvent, damaged } from './arbitraries';

const bodies = fc.array(anyEvent, { minLength: 1, maxLength: 12 }).map((events) => Buffer.from(jsonLines(events)));

it('accounts for every line of any body, takes a resend as duplicates, and still answers and verifies', async () => {
  const server = await startApp();
  const totals = { appended: 0, refused: 0 };

  await fc.assert(
    fc.asyncProperty(fc.oneof(bodies, bodies.chain(damaged)), async (body) => {
      const lines = `${body}`.split('\n').filter((line) => line.trim() !== '').length;
      const { status, body: report } = await server.postEvents(body);
      expect([status, report]).toMatchObject([
        report.refused?.length > 0 ? 422 : 200,
        { appended: expect.any(Number) },
      ]);
      expect(report.appended + report.duplicates + report.refused.length).toBe(lines);

      const { body: again } = await server.postEvents(body);
      expect(again).toMatchObject({ appended: 0, duplicates: report.appended + report.duplicates });
      // An event that no projection could fold would fail this query, and every later one.
      await server.data(
        '{ reads { nodes { rate { k n rate wilson95 bounds meanScore draws { planned pending } } } } }',
      );
      totals.appended += report.appended;
      totals.refused += report.refused.length;
    }),
    // The ledger keeps what earlier runs sent, so a smaller body would not fail in the same way.
    { ...fuzzRuns(200), endOnFailure: true },
  );

  for (const { id, rate } of await server.ledger.views('read')) {
    const { totalCount } = await auditItems(server.ledger, id, { outcome: 'fired' });
    expect([id, totalCount]).toStrictEqual([id, rate.k]);
  }
  expect(await server.data('{ verify { faults { stream message } } }')).toStrictEqual({ verify: { faults: [] } });
  expect(Math.min(totals.appended, totals.refused)).toBeGreaterThan(100);
});
