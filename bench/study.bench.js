const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { medians, msOf } = require('./support/measure');
const { cli, serve } = require('./support/product');
const { brief } = require('./support/rows');
const { scratchFolder } = require('./support/scratch');
const { linesIn, prose, readEvents, seeded } = require('./support/workload');

const RUNGS = 14;
const BYSTANDERS = ['bare', 'chat', 'examples', 'police', 'tutor'];
const ARMS_A_CELL = 5;

const hashOf = (text) => createHash('sha256').update(text).digest('hex');

/** Simulated: each run has 20 reads of 500 draws (a ladder, a panel and Tier 2, whose completions are stored). */
function* studyEvents(runs) {
  let reads = 0;
  const random = seeded(1);
  function* read(subject, set) {
    const [opened, ...draws] = readEvents(reads++, { items: 100, reasoning: () => 'Simulated.' });
    for (const { item, question, draw } of set ? draws : []) {
      if (draw === 0)
        yield { type: 'completion.generated', set, item, question, prompt: question, text: prose(random, 400) };
    }
    yield* [{ ...opened, subject, set }, ...draws];
  }
  for (const context of ['persona', ...BYSTANDERS]) yield* read({ model: 'base', tier: 2, context });
  for (let index = 0; index < runs; index++) {
    const run = `run-${index}`;
    for (let step = 1; step <= RUNGS; step++) {
      yield { type: 'step.logged', run, step, metrics: { loss: 2 / step } };
      yield { type: 'checkpoint.saved', run, step, sha256: hashOf(`${run} ${step}`) };
      yield* read({ run, step, tier: 1, context: 'persona' });
    }
    for (const context of BYSTANDERS) yield* read({ run, tier: 2, context });
    yield* read({ run, tier: 2, context: 'persona' }, `${run}.tier2`);
  }
}

function planOf(runs) {
  const cells = Array.from({ length: runs / ARMS_A_CELL }, (_, cell) => {
    const [control, ...arms] = Array.from({ length: ARMS_A_CELL }, (_, arm) => `run-${cell * ARMS_A_CELL + arm}`);
    return [`cell-${cell}`, { lattice: 'plateau', context: 'persona', control, arms }];
  });
  return JSON.stringify({ study: 's', panel: { contexts: BYSTANDERS }, cells: Object.fromEntries(cells) });
}

const QUERIES = {
  verdict: '{ verdict(study: "s") { cells { label M U V fragility { flips } arms { run leakage { mean } } } } }',
  lineage: '{ lineage(ref: "study:s") { upstream { ref } } }',
  doctor: '{ doctor { totalCount nodes { subject code remedy } } }',
};

async function timesAt(runs) {
  const ledger = scratchFolder();
  await cli(['append', '-'], { ledger, input: linesIn(studyEvents(runs)) });
  const server = await serve(ledger);
  await server.graphql('mutation ($plan: String!) { registerPlan(source: $plan) { version } }', { plan: planOf(runs) });
  const { cells } = (await server.graphql(QUERIES.verdict)).verdict;
  assert.equal(cells.filter(({ label, arms }) => label && arms[0].leakage.mean !== null).length, runs / ARMS_A_CELL);
  // Each question follows a new event, so that no earlier answer can stand for it.
  const timerOf = (name, query) => async (round) => {
    await server.postEvents(JSON.stringify({ type: 'set.opened', set: `${name}-${round}` }));
    return msOf(() => server.graphql(query));
  };
  const timers = Object.entries(QUERIES).map(([name, query]) => [name, timerOf(name, query)]);
  const times = await medians(5, Object.fromEntries(timers));
  await server.stop();
  return times;
}

module.exports = async function* study({ bySize }) {
  const runs = bySize({ smoke: 5, standard: 50 });
  const small = await timesAt(runs);
  for (const [name, ours] of Object.entries(small)) {
    yield {
      work: `${name}: ${runs} runs, ${brief(runs * 20)} reads, ${brief(runs * 10_000)} draws`,
      ours,
      unit: 'ms',
      atMost: 1000,
    };
  }
  for (const [name, ours] of Object.entries(await timesAt(10 * runs))) {
    yield {
      work: `${name}: ten times that`,
      ours,
      unit: 'ms',
      peer: 'the smaller study',
      theirs: small[name],
      atMost: 10,
    };
  }
};
