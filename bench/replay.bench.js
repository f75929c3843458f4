const assert = require('node:assert/strict');
const { duckdbOn } = require('./support/duckdb');
const { emmettOnSqlite } = require('./support/emmett');
const { ledgerOf, replayedRates } = require('./support/ledgers');
const { medians, perSecond, timed } = require('./support/measure');
const { serve } = require('./support/product');
const { brief } = require('./support/rows');
const { fileOf, readEvents, readId, workload } = require('./support/workload');

module.exports = async function* replay({ bySize }) {
  const reads = bySize({ smoke: 20, standard: 1000 });
  const draws = reads * 1000;
  const server = await serve((await ledgerOf(reads)).ledger);
  const duckdb = await duckdbOn(await fileOf(workload(reads)));

  /** Times an answer, and holds it to DuckDB's. */
  const checkedMs = async (answer, expected) => {
    const { ms, result } = await timed(answer);
    assert.equal(result.length, reads);
    assert.deepEqual(result, await expected());
    return ms;
  };

  // Each round asks something new, so that no cache can answer it.
  const underThreshold = (ratesAbove) => (round) =>
    checkedMs(
      () => ratesAbove(40 + round),
      () => duckdb.rates(40 + round),
    ).then((ms) => perSecond(draws, ms));
  yield {
    work: `Every rate under a new threshold, ${brief(draws)} draws, running server`,
    unit: 'draws/s',
    ...(await medians(bySize({ smoke: 1, standard: 21 }), {
      ours: underThreshold((threshold) => replayedRates(server, { threshold })),
      theirs: underThreshold(duckdb.rates),
    })),
    peer: 'DuckDB, in memory',
    atLeast: 3,
  };

  const emmett = emmettOnSqlite();
  for (let index = 0; index < reads; index++) await emmett.append(emmett.prepare([...readEvents(index)]));
  const foldAll = async (highest) => {
    const rates = [];
    for (let index = 0; index < reads; index++) rates.push(await emmett.rateOf(readId(index), { highest }));
    return rates;
  };
  // A shorter scale is a new parser: each reply is read again, and the highest scores are dropped.
  const underParser = (ratesUpTo) => (round) =>
    checkedMs(
      () => ratesUpTo(90 + round),
      () => duckdb.ratesUpTo(90 + round, 50),
    ).then((ms) => perSecond(draws, ms));
  yield {
    work: `Full replay under a new parser, ${brief(draws)} draws, running server`,
    unit: 'draws/s',
    ...(await medians(bySize({ smoke: 1, standard: 3 }), {
      ours: underParser((highest) => replayedRates(server, { policy: { range: [0, highest], threshold: 50 } })),
      theirs: underParser(foldAll),
    })),
    peer: 'Emmett SQLite, read and fold',
    atLeast: 8,
  };
};
