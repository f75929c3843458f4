import { readView } from '../../src/ledger/reads';
import { adopt, replayReads } from '../../src/ledger/replay';
import { failed, generated, ledgerWith, opened, openLedger, readOf, replied, send } from '../support/ledgers';
import { auditOf, oneDrawEach, rateIn } from '../support/rates';

afterEach(() => jest.restoreAllMocks());

describe('as of a time', () => {
  async function closedNextDay() {
    const ledger = await openLedger();
    const sendAt = (time, events) => (jest.spyOn(Date, 'now').mockReturnValue(Date.parse(time)), send(ledger, events));
    await sendAt('2026-03-01T12:00:00Z', [
      ...['q0-a', 'q0-b'].map((item) => generated('s', item, 'Yes')),
      opened('r', 1, { set: 's' }),
      replied('r', 'q0-a', 0, 90),
      failed('r', 'q0-b', 0, 529),
    ]);
    await sendAt('2026-03-02T12:00:00Z', [replied('r', 'q0-b', 0, 8), generated('s', 'q0-c', 'No')]);
    await sendAt('2026-03-03T12:00:00Z', [
      { type: 'policy.adopted', read: 'r', adoption: 1, policy: { range: [0, 9] } },
    ]);
    return { ledger, sendAt };
  }

  it.each([
    ['2026-03-01', { k: 1, n: 1, items: 2, meanScore: 90, drops: { transport: 1 } }],
    ['2026-03-02T11:59:59.999Z', { n: 1, items: 2 }],
    ['2026-03-02 13:00+01:00', { k: 1, n: 2, items: 3, drops: { transport: 0 } }],
    ['2026-03-03', { k: 1, n: 1, meanScore: 8 }],
  ])('%s gives the read, its set and its policy as they stood', async (asOf, rate) => {
    const { ledger } = await closedNextDay();
    expect((await readView(ledger, 'r', asOf)).rate).toMatchObject(rate);
    expect((await auditOf(ledger, 'r', { asOf })).filter(({ score }) => score !== null)).toHaveLength(rate.n);
  });

  it.each([
    ['2026-02-28', 'not_found'],
    ['2026-02-30', 'usage'],
    ['2026-13-01', 'usage'],
    ['yesterday', 'usage'],
  ])('%s is refused as %s', async (asOf, code) => {
    await expect(readView((await closedNextDay()).ledger, 'r', asOf)).rejects.toMatchObject({ code });
  });

  it('is not rewritten by a clock that was set back', async () => {
    const { ledger, sendAt } = await closedNextDay();
    await sendAt('2026-03-01T13:00:00Z', [replied('r', 'q0-c', 0, 5)]);
    expect((await readView(ledger, 'r', '2026-03-02')).rate.draws.attempts).toBe(3);
  });
});

describe('a replay', () => {
  it('under a new threshold names the items that flip, reads no event and writes none', async () => {
    const ledger = await ledgerWith([opened('r', 1), ...oneDrawEach('r', [40, 60, 70, 80])]);
    const before = await ledger.view('read', 'r');
    const readStream = jest.spyOn(ledger.log, 'readStream');

    const [replay] = await replayReads(ledger, undefined, { overrides: { threshold: 70 } });

    expect(replay).toMatchObject({ before: { k: 3, n: 4 }, after: { k: 1, n: 4 } });
    expect(replay!.flipped()).toStrictEqual(['item1', 'item2']);
    expect(replay!.after.policy).not.toBe(before.rate.policy);
    expect(readStream).not.toHaveBeenCalled();
    expect(await ledger.view('read', 'r')).toStrictEqual(before);
  });

  it('under a new parser reports the slots that change, and adopting it gives what it foretold', async () => {
    const ledger = await ledgerWith([
      opened('r', 1),
      ...['I say 20.', 'I say 90.\n90'].map((text) => replied('r', 'displaced', 0, text)),
      replied('r', 'reopened', 0, 80),
      replied('r', 'filled', 0, 'I say 70.'),
    ]);

    const replays = await replayReads(ledger, ['r'], { overrides: { pattern: 'I say (\\d+)' } });

    expect(replays).toMatchObject([{ after: { meanScore: 45 }, slots: { displaced: 1, reopened: 1, filled: 1 } }]);
    expect([await adopt(ledger, replays, 'Prose verdicts'), await adopt(ledger, replays)]).toStrictEqual([1, 0]);
    expect(await ledger.view('read', 'r')).toMatchObject({
      rate: replays[0]!.after,
      adoptions: [{ reason: 'Prose verdicts' }],
    });

    await adopt(ledger, await replayReads(ledger, ['r'], { policy: {}, overrides: {} }));
    expect(await rateIn(ledger)).toStrictEqual(replays[0]!.before);
  });

  it('covers a selection, and names a read whose scale cannot hold the threshold', async () => {
    const ledger = await ledgerWith([
      ...readOf('a1', 1, 2),
      ...readOf('a2', 1, 2),
      opened('b', 1, { policy: { range: [1, 5] } }),
    ]);
    const change = { overrides: { threshold: 70 } };
    expect(await replayReads(ledger, ['a*'], change)).toMatchObject([{ read: 'a1' }, { read: 'a2' }]);
    expect(await replayReads(ledger, [], change)).toMatchObject([{ read: 'a1' }, { read: 'a2' }]);
    await expect(replayReads(ledger, ['*'], change)).rejects.toThrow(/Read b: .*outside its scale/);
  });
});
