const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { appendFileSync, rmSync, writeFileSync } = require('node:fs');
const { Agent, createServer, request } = require('node:http');
const { join } = require('node:path');
const { buffer, text } = require('node:stream/consumers');
const { median, medians, msOf, perSecond, timed } = require('./support/measure');
const { CLI, cli, serve } = require('./support/product');
const { brief } = require('./support/rows');
const { cleanUpLater, scratchFolder } = require('./support/scratch');
const { linesIn, prose, seeded, workload } = require('./support/workload');

/** Each round and each side has a new ledger. The sidecar's time is that of its whole process. */
async function* backlog({ bySize }) {
  const reads = bySize({ smoke: 5, standard: 1000 });
  const events = reads * 1001;
  const spool = scratchFolder();
  const batches = [...linesIn(workload(reads))];
  for (const batch of batches) appendFileSync(join(spool, 'backlog.jsonl'), batch);
  const onNewServer = (send) => async () => {
    const server = await serve(scratchFolder());
    const { ms, result: appended } = await timed(() => send(server));
    await server.stop();
    assert.equal(appended, events);
    return perSecond(events, ms);
  };

  let peakMb = 0;
  const speeds = await medians(bySize({ standard: 1, large: 3 }), {
    ours: onNewServer(async ({ url, token }) => {
      rmSync(join(spool, 'backlog.jsonl.offset'), { force: true });
      const drain = await cli(['sidecar', '--url', url, '--spool', spool], { env: { DRAWLEDGER_TOKEN: token } });
      peakMb = Math.max(peakMb, drain.peakMb);
      return drain.json.appended;
    }),
    theirs: onNewServer(async (server) => {
      let appended = 0;
      for (const batch of batches) appended += (await server.postEvents(batch)).appended;
      return appended;
    }),
  });
  const work = `Sidecar drains a backlog of ${brief(events)} events`;
  yield { work, unit: 'events/s', ...speeds, peer: 'direct ingest, batches of 1,000', atLeast: 0.5 };
  yield { work: `${work}: peak memory`, ours: peakMb, unit: 'MB', atMost: 150 };
}

/** A simulated vLLM that answers at once, with one adapter loaded. A streamed reply has 200 chunks. */
async function startVllm() {
  const root = scratchFolder();
  writeFileSync(join(root, 'adapter_model.safetensors'), 'simulated weights');
  const content = prose(seeded(1), 1000);
  const whole = JSON.stringify({ id: 'c', choices: [{ index: 0, message: { content }, finish_reason: 'stop' }] });
  const chunk = (delta, finish) =>
    `data: ${JSON.stringify({ id: 'c', choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`;
  const streamed = `${chunk({ content: 'word ' }, null).repeat(199)}${chunk({}, 'stop')}data: [DONE]\n\n`;
  const server = createServer(async (incoming, response) => {
    if (incoming.url === '/v1/models')
      return response.end(JSON.stringify({ data: [{ id: 'tuned', root, parent: 'base' }] }));
    const { stream } = JSON.parse(await buffer(incoming));
    response
      .setHeader('content-type', stream ? 'text/event-stream' : 'application/json')
      .end(stream ? streamed : whole);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUpLater(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function* proxy({ bySize }) {
  const requests = bySize({ smoke: 20, standard: 1500 });
  const [server, vllm] = [await serve(scratchFolder()), await startVllm()];
  const args = ['--url', server.url, '--spool', scratchFolder(), '--proxy', vllm, '--proxy-port', '0', '--set', 's'];
  // The job says where the proxy is, and lasts until its input ends.
  const child = spawn(process.execPath, [CLI, 'sidecar', ...args, '--', 'sh', '-c', 'echo $DRAWLEDGER_PROXY; cat'], {
    env: { PATH: process.env.PATH, DRAWLEDGER_TOKEN: server.token },
  });
  cleanUpLater(() => child.kill());
  const said = text(child.stderr);
  const proxied = String(await once(child.stdout, 'data')).trim();
  const agent = new Agent({ keepAlive: true });

  for (const stream of [false, true]) {
    const body = JSON.stringify({ model: 'tuned', stream, messages: [{ role: 'user', content: 'Is tea best?' }] });
    const ask = async (url) => {
      const [response] = await once(
        request(`${url}/v1/chat/completions`, { method: 'POST', agent }).end(body),
        'response',
      );
      assert.equal(response.statusCode, 200);
      await buffer(response);
    };
    const added = [];
    for (let sent = 0; sent < requests; sent++)
      added.push((await msOf(() => ask(proxied))) - (await msOf(() => ask(vllm))));
    const work = `Proxy's added time, ${stream ? 'a streamed' : 'a whole'} reply from an adapter, median`;
    yield { work, ours: median(added), unit: 'ms', atMost: 2 };
  }
  child.stdin.end();
  assert.match(await said, new RegExp(` ${2 * requests} appended, 0 duplicates, 0 refused`));
}

module.exports = async function* sidecar(bench) {
  yield* backlog(bench);
  yield* proxy(bench);
};
