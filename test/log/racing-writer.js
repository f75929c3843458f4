// On each message, opens that ledger and offers it every chunk of one stream. Replies with how many it won.
const { openLog } = require('../../dist/src/log/open-log');
require('../../dist/src/log/sqlite.log');

async function race({ location, chunks }) {
  const log = await openLog(location, { create: true });
  let wins = 0;
  for (let sequence = 0; sequence < chunks; sequence++) {
    const body = Buffer.from(`from ${process.pid}`);
    const [won] = await log.append([{ stream: 'read/a', sequence, revision: sequence + 1, head: '00', body }]);
    if (won) wins++;
  }
  await log.close();
  return wins;
}

process.on('message', async (message) => process.send(await race(message).catch(String)));
process.send('ready');
