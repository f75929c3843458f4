import { randomBytes } from 'node:crypto';
import { binaryEvent, EventStoreDBClient, jsonEvent, MaxAppendSizeExceededError } from '@eventstore/db-client';
import { MEBIBYTE } from '../../events/limits';
import { EventStoreStandIn, STAND_IN_PASSWORD } from '../support/eventstore-stand-in';
import { chunk, closingOpener, digests, failureOf, follow, label, noise, range } from './chunks';
import { describeEventLog } from './conformance';

/** Each test gets a ledger of its own on the one server. */
function describeOn(name: string, url: () => string) {
  describeEventLog(name, {
    newLocation: () => `${url()}${url().includes('?') ? '&' : '?'}ledger=test_${randomBytes(8).toString('hex')}`,
    async setVersion(location, version) {
      const client = EventStoreDBClient.connectionString(url().replace(/^kurrentdb/, 'esdb'));
      const type = `drawledger.${location.split('ledger=').at(-1)}:format`;
      await client.appendToStream(type, jsonEvent({ type, data: { version } }), { expectedRevision: 0n });
      await client.dispose();
    },
  });
}

const realServer = process.env.DRAWLEDGER_TEST_EVENTSTORE;
if (realServer) describeOn('a real EventStoreDB server', () => realServer);

describe.each([
  { name: 'plain text', tls: false },
  { name: 'TLS', tls: true },
])('over $name', ({ tls }) => {
  let server: EventStoreStandIn;
  beforeAll(async () => {
    server = await EventStoreStandIn.start({ tls });
  });
  afterAll(() => server.stop());

  describeOn('the EventStoreDB stand-in', () => server.url.replace(STAND_IN_PASSWORD, encodeURIComponent));
});

describe('the EventStoreDB engine', () => {
  const open = closingOpener();
  const started: EventStoreStandIn[] = [];
  let server: EventStoreStandIn;
  beforeEach(async () => {
    started.push((server = await EventStoreStandIn.start()));
  });
  afterEach(() => Promise.all(started.splice(0).map((node) => node.stop())));

  const firstChunks = (count: number) => range(count).map((stream) => chunk(`read/${stream}`, 0));

  it('is tested against a stand-in that enforces the append limit', async () => {
    const client = EventStoreDBClient.connectionString(server.url);
    const append = (bytes: number) =>
      client.appendToStream(`s${bytes}`, binaryEvent({ type: 't', data: noise(bytes) }), {
        expectedRevision: 'no_stream',
      });

    await expect(append(MEBIBYTE - 2)).resolves.toMatchObject({ success: true });
    await expect(append(MEBIBYTE - 1)).rejects.toThrow(MaxAppendSizeExceededError);
    await client.dispose();
  });

  it('takes an event id from the chain hash', async () => {
    const head = '0123456789abcdef'.repeat(4);

    await (await open(server.url)).append([{ ...chunk('read/a', 0), head }]);

    expect(server.database.streams.get('drawledger-read/a')![1]!.id).toBe('01234567-89ab-5def-8123-456789abcdef');
  });

  it('resends an append whose reply was lost, and stores it once', async () => {
    const log = await open(server.url);
    server.faults.lostReplies = 2;

    expect(await log.append([chunk('read/a', 0)])).toEqual([true]);

    expect(server.faults.lostReplies).toBe(0);
    expect((await follow(log)).map(label)).toEqual(['read/a#0']);
  });

  it('shows nothing of a large chunk whose writer was cut off', async () => {
    const log = await open(server.url);
    server.faults.appendsUntilOutage = server.served.appends + 2;

    expect(await failureOf(log.append([chunk('read/a', 0, noise(4 * MEBIBYTE))]))).toMatchObject({
      code: 'unavailable',
    });

    expect(await follow(log)).toEqual([]);
    expect(await log.readStream('read/a', 0, 10)).toEqual([]);
    server.faults.appendsUntilOutage = Infinity;
    const shorter = chunk('read/a', 0, noise(3 * MEBIBYTE));
    expect(await log.append([shorter])).toEqual([true]);
    expect(digests(await log.readStream('read/a', 0, 10))).toEqual(digests([shorter]));
  });

  it('reports a lost part and a foreign event as corruption', async () => {
    const log = await open(server.url);
    await log.append([chunk('read/a', 0, noise(MEBIBYTE)), chunk('read/b', 0)]);
    const { streams } = server.database;
    streams.delete([...streams.keys()].find((name) => name.startsWith('drawledger:part-'))!);
    server.database.addJson('drawledger-read/b', 'Note', {});

    for (const stream of ['read/a', 'read/b']) {
      expect(await failureOf(log.readStream(stream, 0, 10))).toEqual({
        code: 'corrupt',
        message: expect.stringContaining(stream),
      });
    }
  });

  it('resumes a dropped subscription where it was, and downloads no bodies', async () => {
    const log = await open(server.url);
    await log.append(firstChunks(50));
    server.faults.dropSubscriptionAfter = 20;

    const entries = await log.readAll(null, 100);

    expect(entries.map(label).sort()).toEqual(firstChunks(50).map(label).sort());
    expect(server.served).toMatchObject({ subscriptions: 2, bodyBytes: 0 });
  });

  it('finds that nothing is new with one small read, past events that are not its own', async () => {
    const log = await open(server.url);
    await log.append([chunk('read/a', 0)]);
    const { position } = (await follow(log))[0]!;
    for (const order of range(100)) server.database.addJson('orders', 'OrderPlaced', { order });
    expect(await log.readAll(position, 10)).toEqual([]);
    const before = { ...server.served };

    expect(await log.readAll(position, 10)).toEqual([]);

    expect(server.served).toEqual({ ...before, reads: before.reads + 1 });
    await log.append([chunk('read/a', 1)]);
    expect((await follow(log, position)).map(label)).toEqual(['read/a#1']);
  });

  it('does not repeat an entry that arrived while it was catching up', async () => {
    const log = await open(server.url);
    await log.append([chunk('read/a', 0)]);
    const { database } = server;
    database.addJson('orders', 'OrderPlaced', {});
    const late = database.streams.get('drawledger-read/a')!;
    // As the subscription begins, which is after the engine has looked up the end.
    database.once('newListener', () => database.append('drawledger-read/late', -1, late));

    expect((await follow(log)).map(label)).toEqual(['read/a#0', 'read/late#0']);
  });

  it('fails while the server is down, with many appends under way, and works once it is back', async () => {
    const log = await open(server.url);
    const chunks = range(60).map((stream) => chunk(`read/${stream}`, 0, noise(100_000)));
    server.database.once('appended', () => server.kill());

    expect(await failureOf(log.append(chunks))).toMatchObject({ code: 'unavailable' });
    expect(await failureOf(log.readAll(null, 10))).toMatchObject({ code: 'unavailable' });
    await server.listen();

    expect(await log.append(chunks)).not.toContain(false);
    expect(await follow(log)).toHaveLength(60);
  });

  it('is not harmed when another connection in the process fails', async () => {
    const other = await EventStoreStandIn.start();
    started.push(other);
    await open(other.url);
    const log = await open(server.url);
    // A read that is still waiting keeps the old connection open, so the replies to the rejected appends arrive.
    server.faults.silent = true;
    const waiting = log.readStream('read/waiting', 0, 1);
    while (server.served.ignored === 0) await new Promise(setImmediate);
    server.faults.silent = false;
    server.database.once('appended', () => other.kill());

    expect(await log.append(firstChunks(200))).not.toContain(false);

    expect(await follow(log)).toHaveLength(200);
    server.kill();
    await failureOf(waiting);
  });

  it('resends nothing when another connection in the process closes', async () => {
    const [other, log] = [await open(`${server.url}&ledger=other`), await open(server.url)];
    server.served.appends = 0;
    server.database.once('appended', () => other.close());

    await log.append(firstChunks(200));

    expect(server.served.appends).toBe(200);
  });

  it('says to turn TLS off for a server that runs without it', async () => {
    const { message } = await failureOf(open(`esdb://localhost:${server.port}`));

    expect(message).toContain('tls=false');
  });

  it('gives up on a server that stops answering', async () => {
    await open(server.url);
    server.faults.silent = true;

    expect(await failureOf(open(`${server.url}&defaultDeadline=100`))).toEqual({
      code: 'unavailable',
      message: expect.stringContaining('no answer for 0.1 s'),
    });
  });

  it('refuses a wrong password and an unknown certificate', async () => {
    const secure = await EventStoreStandIn.start({ tls: true });
    started.push(secure);
    await open(secure.url);

    const denied = await failureOf(open(secure.url.replace(STAND_IN_PASSWORD, 'hunter2')));
    const untrusted = await failureOf(open(secure.url.split('?')[0]!));

    expect(denied).toEqual({ code: 'unavailable', message: expect.stringContaining('access denied') });
    expect(untrusted).toEqual({ code: 'unavailable', message: expect.stringContaining('certificate') });
    expect(denied.message + untrusted.message).not.toMatch(/hunter2|sesame/);
  });

  describe('on a cluster', () => {
    let nodes: EventStoreStandIn[];
    beforeEach(async () => {
      started.push(...(nodes = await EventStoreStandIn.startCluster(3)));
    });
    const host = (node: EventStoreStandIn) => `127.0.0.1:${node.port}`;

    it.each([
      ['every node', () => `esdb://${nodes.map(host).join(',')}?tls=false&nodePreference=leader`],
      ['a node to discover from', () => `kurrentdb+discover://${host(nodes[2]!)}?tls=false`],
      ['a follower', () => nodes[2]!.url],
    ])('follows the leader through an election, given %s', async (_given, location) => {
      const log = await open(location());
      await log.append([chunk('read/a', 0)]);
      nodes[0]!.kill();

      expect(await log.append([chunk('read/a', 1)])).toEqual([true]);

      expect((await follow(log)).map(label)).toEqual(['read/a#0', 'read/a#1']);
      expect(nodes[1]!.served.appends).toBe(1);
      expect(nodes[2]!.served).toMatchObject({ appends: 0, reads: 0, subscriptions: 0 });
    });
  });
});
