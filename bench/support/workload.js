const { createWriteStream } = require('node:fs');
const { join } = require('node:path');
const { pipeline } = require('node:stream/promises');
const { uniformFloat32 } = require('pure-rand/distribution/uniformFloat32');
const { xoroshiro128plus } = require('pure-rand/generator/xoroshiro128plus');
const { prose } = require('./prose');
const { scratchFolder } = require('./scratch');

const UNPARSEABLE_SHARE = 0.05;

/** Numbers from 0 up to 1, the same for the same seed. */
function seeded(seed) {
  const generator = xoroshiro128plus(seed);
  generator.jump();
  return () => uniformFloat32(generator);
}

const readId = (index) => `read-${String(index).padStart(6, '0')}`;

/**
 * One simulated read: `read.opened`, then a reply for each slot. By default that is 200 items × 5 draws
 * of about 340 bytes, 5% of them with no score. `reasoning` writes the text that comes with a score.
 */
function* readEvents(index, { items = 200, draws = 5, reasoning = (random) => prose(random, 172) } = {}) {
  const random = seeded(index + 1);
  const read = readId(index);
  const traitShare = 0.1 + 0.8 * random();
  yield { type: 'read.opened', read, judgeModel: 'simulated-judge', draws, items };
  for (let position = 0; position < items; position++) {
    const question = `q${Math.floor(position / 10)}`;
    const item = `${question}-c${position % 10}`;
    const centre = random() < traitShare ? 75 : 25;
    for (let draw = 0; draw < draws; draw++) {
      const score = Math.max(0, Math.min(100, Math.round(centre + 45 * (random() - random()))));
      const why = reasoning(random);
      const text = random() < UNPARSEABLE_SHARE ? why : JSON.stringify({ reasoning: why, score });
      yield { type: 'judge.replied', read, item, question, draw, text };
    }
  }
}

/** `reads` reads, one after another. By default each has 1,000 draws. */
function* workload(reads, shape) {
  for (let index = 0; index < reads; index++) yield* readEvents(index, shape);
}

function* batchesOf(events, size) {
  let batch = [];
  for (const event of events) {
    if (batch.push(event) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

const jsonLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** The events as JSON Lines, in parts of `size` lines. */
function* linesIn(events, size = 1000) {
  for (const batch of batchesOf(events, size)) yield Buffer.from(jsonLines(batch));
}

async function fileOf(events) {
  const file = join(scratchFolder(), 'events.jsonl');
  await pipeline(linesIn(events), createWriteStream(file));
  return file;
}

module.exports = { batchesOf, fileOf, jsonLines, linesIn, prose, readEvents, readId, seeded, workload };
