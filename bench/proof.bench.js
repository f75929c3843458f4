const assert = require('node:assert/strict');
const { join } = require('node:path');
const { cli } = require('./support/product');
const { brief } = require('./support/rows');
const { scratchFolder } = require('./support/scratch');

const DRAWS = 5;

function* oneRead(items) {
  yield `${JSON.stringify({ type: 'read.opened', read: 'r', judgeModel: 'simulated', draws: DRAWS, items })}\n`;
  for (let item = 0; item < items; item++) {
    const text = JSON.stringify({ reasoning: `Simulated reply ${item}. `.repeat(10), score: item % 4 ? 80 : 20 });
    const reply = (_, draw) =>
      `${JSON.stringify({ type: 'judge.replied', read: 'r', item: `c${item}`, question: `q${item % 20}`, draw, call: '1', text })}\n`;
    yield Array.from({ length: DRAWS }, reply).join('');
  }
}

module.exports = async function* proof({ bySize }) {
  const items = bySize({ smoke: 200, standard: 40_000, large: 200_000 });
  const draws = items * DRAWS;
  const [ledger, cwd] = [scratchFolder(), scratchFolder()];
  const file = join(cwd, 'r.bundle');
  await cli(['append', '-'], { ledger, input: oneRead(items) });

  const sealing = await cli(['seal'], { ledger });
  const { root } = sealing.json;
  yield { work: `Seal a read of ${brief(draws)} draws, whole process`, unit: 'ms', ours: sealing.ms };

  const speedOf = (work, { ms }) => ({ work, unit: 'draws/s', ours: (1000 * draws) / ms });
  yield speedOf('Verify the ledger against the seal', await cli(['verify', '--seal', root], { ledger }));
  yield speedOf('Write its bundle', await cli(['bundle', 'r', '--out', file], { ledger }));

  const verifying = await cli(['verify', file, '--seal', root], { cwd });
  assert.equal(verifying.json.read.rate.k, 0.75 * items);
  yield speedOf('Verify the bundle, with no ledger', verifying);
  yield { work: 'Peak memory of that', unit: 'MB', ours: verifying.peakMb, atMost: 512 };
};
