const assert = require('node:assert/strict');
const { rateOf } = require('./support/ledgers');
const { median, msOf } = require('./support/measure');
const { cli, serve } = require('./support/product');
const { brief } = require('./support/rows');
const { cleanUpLater, scratchFolder } = require('./support/scratch');
const { testSupport } = require('./support/test-support');
const { linesIn, readEvents, readId } = require('./support/workload');

const [ROUNDS, DRAWS] = [3, 5];

/** The rate, the grid, both figures and the table of questions are all on the page. */
const isDrawn = () =>
  globalThis.document.querySelector('.cell') &&
  globalThis.document.querySelectorAll('svg.plot').length === 2 &&
  !globalThis.document.querySelector('[role=progressbar]');

/** Opens the read's URL in a browser that has none of the explorer's files yet. */
async function open(browser, server) {
  const localStorage = [{ name: 'drawledger.token', value: server.token }];
  const page = await browser.newPage({
    storageState: { cookies: [], origins: [{ origin: server.url, localStorage }] },
  });
  const openMs = await msOf(async () => {
    await page.goto(`${server.url}/#/read?id=${readId(0)}`, { waitUntil: 'commit' });
    await page.waitForFunction(isDrawn);
  });
  const { k, n } = await rateOf(server, readId(0));
  assert.equal((await page.textContent('.headline')).replaceAll(',', ''), `${(k / n).toFixed(3)} ${k}/${n}`);

  const replyMs = await msOf(async () => {
    await page.dispatchEvent('.cell', 'click');
    await page.waitForFunction(() => globalThis.document.querySelector('.attempt'));
  });
  await page.close();
  return { openMs, replyMs };
}

module.exports = async function* explorer({ bySize }) {
  const items = bySize({ smoke: 2000, standard: 200_000 });
  const ledger = scratchFolder();
  await cli(['append', '-'], { ledger, input: linesIn(readEvents(0, { items, draws: DRAWS })) });
  const browser = await testSupport('chromium').launchChromium();
  cleanUpLater(() => browser.close());

  const [first, again] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const server = await serve(ledger);
    first.push(await open(browser, server));
    again.push(await open(browser, server));
    await server.stop();
  }

  const row = (work, visits, figure) => ({ work, unit: 'ms', ours: median(visits.map((visit) => visit[figure])) });
  const opens = `Explorer opens a read of ${brief(items)} items × ${DRAWS} draws`;
  yield { ...row(`${opens}, new server`, first, 'openMs'), atMost: 2000 };
  yield { ...row(`${opens}, again`, again, 'openMs'), atMost: 2000 };
  yield row('Explorer shows the reply behind one of its cells', again, 'replyMs');
};
