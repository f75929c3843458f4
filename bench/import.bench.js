const assert = require('node:assert/strict');
const { createWriteStream } = require('node:fs');
const { join } = require('node:path');
const { pipeline } = require('node:stream/promises');
const { unparse } = require('papaparse');
const { perSecond } = require('./support/measure');
const { cli } = require('./support/product');
const { brief } = require('./support/rows');
const { scratchFolder } = require('./support/scratch');
const { batchesOf, fileOf, jsonLines, readEvents, readId } = require('./support/workload');

const DRAWS = 5;

/** The same draws as a tool would have saved them: each reply beside the score that it parsed. */
function* rowsOf(events) {
  for (const { type, item, question, draw, text } of events) {
    if (type !== 'judge.replied') continue;
    yield { item, question, draw, score: text.startsWith('{') ? JSON.parse(text).score : -1, reply: text };
  }
}

const WRITERS = {
  CSV: (rows, isFirst) => `${unparse(rows, { header: isFirst })}\r\n`,
  'JSON Lines': jsonLines,
};

async function tableOf(events, write) {
  const file = join(scratchFolder(), 'results');
  function* parts() {
    let count = 0;
    for (const rows of batchesOf(rowsOf(events), 1000)) yield write(rows, count++ === 0);
  }
  await pipeline(parts(), createWriteStream(file));
  return file;
}

module.exports = async function* importing({ bySize }) {
  const rows = bySize({ smoke: 5000, standard: 1_000_000 });
  const events = () => readEvents(0, { items: rows / DRAWS, draws: DRAWS });
  const direct = scratchFolder();
  const appended = await cli(['append', await fileOf(events())], { ledger: direct });
  const figuresOf = ({ k, n, meanScore, drops }) => ({ k, n, meanScore, drops });
  const expected = figuresOf((await cli(['rate', readId(0)], { ledger: direct })).json);
  const beside = { unit: 'rows/s', peer: 'drawledger append of the same draws', theirs: perSecond(rows, appended.ms) };

  for (const [format, write] of Object.entries(WRITERS)) {
    const { ms, peakMb, json } = await cli(['import', await tableOf(events(), write)], { ledger: scratchFolder() });
    assert.deepEqual(figuresOf(json.reads[0].rate), expected);
    const work = `Import ${brief(rows)} rows of ${format} into one read`;
    yield { work, ours: perSecond(rows, ms), ...beside, atLeast: 0.5 };
    yield { work: `${work}, peak memory`, ours: peakMb, unit: 'MB', atMost: 512 };
  }

  // Memory follows the number of items in a read, so one draw an item is the worst case.
  const singles = await tableOf(readEvents(0, { items: rows, draws: 1 }), WRITERS.CSV);
  const { peakMb } = await cli(['import', singles], { ledger: scratchFolder() });
  yield { work: `Import ${brief(rows)} rows of CSV, each an item, peak memory`, ours: peakMb, unit: 'MB', atMost: 512 };

  const backup = join(scratchFolder(), 'backup.jsonl');
  const exported = await cli(['export', '--out', backup], { ledger: direct });
  yield { work: `Export ${brief(rows)} events`, ours: perSecond(rows, exported.ms), ...beside };
  const restored = await cli(['import', backup], { ledger: scratchFolder() });
  assert.equal(restored.json.appended, rows + 1);
  yield { work: `Check and restore ${brief(rows)} events`, ours: perSecond(rows, restored.ms), ...beside };
  yield {
    work: `Check and restore ${brief(rows)} events, peak memory`,
    ours: restored.peakMb,
    unit: 'MB',
    atMost: 512,
  };
};
