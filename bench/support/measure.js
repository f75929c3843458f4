const { median, quantile } = require('simple-statistics');

/** `{ ms, result }` of one call. */
async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { ms: performance.now() - started, result };
}

const msOf = async (work) => (await timed(work)).ms;

const perSecond = (count, ms) => (count * 1000) / ms;

/**
 * The median of the figure that each contender returns. They take turns, round by round,
 * so that a change in the machine's load falls on all of them.
 */
async function medians(rounds, contenders) {
  const samples = Object.keys(contenders).map((name) => [name, []]);
  for (let round = 0; round < rounds; round++) {
    for (const [name, figures] of samples) figures.push(await contenders[name](round));
  }
  return Object.fromEntries(samples.map(([name, figures]) => [name, median(figures)]));
}

/** Has `clients` callers work through a list, each taking the next entry when its last is done. */
async function withClients(clients, entries, work) {
  const queue = entries[Symbol.iterator]();
  const client = async () => {
    for (const entry of queue) await work(entry);
  };
  await Promise.all(Array.from({ length: clients }, client));
}

module.exports = { median, medians, msOf, perSecond, quantile, timed, withClients };
