import fc from 'fast-check';
import { MEBIBYTE } from '../../events/limits';
import type { Chunk, EventLog, LogEntry } from '../../src/log/event-log';
import { chunk, closingOpener, digests, failureOf, follow, label, noise, range } from './chunks';

export interface Engine {
  /** A place that holds no ledger yet. */
  newLocation(): Promise<string> | string;
  /** Marks the ledger there as a later Drawledger would. */
  setVersion(location: string, version: number): Promise<unknown> | void;
}

const ODD_NAMES = [
  '$all',
  '$$read/a',
  'read/a',
  'read/A',
  'read/a ',
  'read/a/b/../c',
  'read/a-1',
  'read/é',
  'read/e\u0301',
  'read/評価 🎲',
  `read/'); DROP TABLE chunks; --`,
  'read/"a",{b}\\%_$1',
  'NULL',
  `read/${'𠮷'.repeat(200)}`,
];

async function fill(log: EventLog, chunks: Chunk[]) {
  for (const each of chunks) expect(await log.append([each])).toEqual([true]);
}

/** What the ledger may assume of every engine. */
export function describeEventLog(name: string, engine: Engine) {
  describe(`the event log on ${name}`, () => {
    const open = closingOpener();
    let location: string;
    beforeEach(async () => {
      location = await engine.newLocation();
    });

    it('starts empty', async () => {
      const log = await open(location);

      expect(await log.readAll(null, 10)).toEqual([]);
      expect(await log.readStream('read/a', 0, 10)).toEqual([]);
      expect(await log.append([])).toEqual([]);
    });

    it('creates nothing unless asked to', async () => {
      expect(await failureOf(open(location, false))).toMatchObject({ code: 'not_found' });
      expect(await failureOf(open(location, false))).toMatchObject({ code: 'not_found' });
    });

    it('can be created by several at once', async () => {
      const logs = await Promise.all(range(4).map(() => open(location)));

      for (const [sequence, log] of logs.entries()) await fill(log, [chunk('read/a', sequence)]);

      expect(await follow(logs[0]!)).toHaveLength(4);
    });

    it('refuses a newer format, and says to upgrade', async () => {
      await (await open(location)).close();
      await engine.setVersion(location, 99);

      for (const create of [true, false]) {
        expect(await failureOf(open(location, create))).toEqual({
          code: 'refused',
          message: expect.stringMatching(/format version 99.*Upgrade Drawledger/),
        });
      }
    });

    it('keeps its chunks and its positions when reopened', async () => {
      const chunks = range(3).map((sequence) => chunk('read/a', sequence));
      const before = await open(location);
      await fill(before, chunks.slice(0, 2));
      const entries = await follow(before);
      await before.close();

      const after = await open(location, false);
      await fill(after, chunks.slice(2));

      expect(await after.readStream('read/a', 0, 10)).toEqual(chunks);
      expect((await follow(after)).slice(0, 2)).toEqual(entries);
      expect((await follow(after, entries[1]!.position)).map(label)).toEqual(['read/a#2']);
    });

    it('refuses a gap and a taken place, and stores the rest of the batch', async () => {
      const log = await open(location);
      await fill(log, [chunk('gap', 0), chunk('taken', 0), chunk('stale', 0), chunk('stale', 1), chunk('next', 0)]);
      const { position } = (await follow(log)).at(-1)!;

      const stored = await log.append([
        chunk('gap', 2),
        chunk('new', 0),
        chunk('taken', 0, 'other'),
        chunk('missing', 1),
        chunk('stale', 1, 'other'),
        chunk('next', 1),
      ]);

      expect(stored).toEqual([false, true, false, false, false, true]);
      expect((await follow(log, position)).map(label).sort()).toEqual(['new#0', 'next#1']);
      expect(await log.readStream('taken', 0, 10)).toEqual([chunk('taken', 0)]);
      expect(await log.readStream('missing', 0, 10)).toEqual([]);
    });

    // The answer is left open: EventStoreDB cannot tell a resend from the first time.
    it('stores a resent chunk once', async () => {
      const log = await open(location);
      await fill(log, [chunk('read/a', 0), chunk('read/a', 1)]);

      await log.append([chunk('read/a', 0)]);
      await log.append([chunk('read/a', 1)]);

      expect((await follow(log)).map(label)).toEqual(['read/a#0', 'read/a#1']);
    });

    it('lets exactly one of two connections win each race', async () => {
      const logs = [await open(location), await open(location)];
      const winners: Chunk[] = [];

      for (const sequence of range(20)) {
        const offers = logs.map((_, writer) => chunk('read/a', sequence, `from ${writer}`));
        const answers = (await Promise.all(logs.map((log, writer) => log.append([offers[writer]!])))).flat();
        expect(answers.filter(Boolean)).toHaveLength(1);
        winners.push(offers[answers.indexOf(true)]!);
      }

      for (const log of logs) expect(await log.readStream('read/a', 0, 100)).toEqual(winners);
    });

    it('settles batches that name the same streams in opposite orders', async () => {
      const [left, right] = [await open(location), await open(location)];

      for (const sequence of range(3)) {
        const batch = (writer: string) => range(100).map((stream) => chunk(`read/${stream}`, sequence, writer));
        const [ours, theirs] = await Promise.all([left.append(batch('left')), right.append(batch('right').reverse())]);
        expect(ours).toEqual(theirs.reverse().map((won) => !won));
      }

      expect(await follow(left)).toHaveLength(300);
    });

    it('pages through a stream', async () => {
      const log = await open(location);
      const chunks = range(12).map((sequence) => chunk('read/a', sequence));
      await fill(log, [...chunks, chunk('read/ab', 0)]);

      for (const from of [0, 1, 8, 11, 12, 50]) {
        for (const limit of [1, 4, 1000]) {
          expect(await log.readStream('read/a', from, limit)).toEqual(chunks.slice(from, from + limit));
        }
      }
    });

    it('pages through the whole log, from any position that it gave', async () => {
      const log = await open(location);
      const chunks = range(12).map((index) => chunk(`read/${index % 3}`, Math.floor(index / 3)));
      await fill(log, chunks);

      const entries = await follow(log);

      expect(entries).toEqual(chunks.map(({ body, ...entry }) => ({ ...entry, position: expect.any(String) })));
      expect((await log.readAll(null, 3)).length).toBeLessThanOrEqual(6);
      for (const limit of [1, 5, 12]) expect(await follow(log, null, limit)).toEqual(entries);
      for (const [index, { position }] of entries.entries()) {
        expect(await follow(log, position, 5)).toEqual(entries.slice(index + 1));
      }
    });

    it('keeps streams with odd names apart', async () => {
      const log = await open(location);

      expect(await log.append(ODD_NAMES.map((stream) => chunk(stream, 0)))).not.toContain(false);

      for (const stream of ODD_NAMES) expect(await log.readStream(stream, 0, 10)).toEqual([chunk(stream, 0)]);
      expect((await follow(log)).map((entry) => entry.stream).sort()).toEqual([...ODD_NAMES].sort());
    });

    it('returns bodies of up to 5 MiB, and revisions beyond 32 bits, unchanged', async () => {
      const log = await open(location);
      const sizes = [0, 1, 300_000, 960 * 1024, 960 * 1024 + 1, MEBIBYTE, 5 * MEBIBYTE, 2];
      const chunks = sizes.map((size) => ({ ...chunk(`read/${size}`, 0, noise(size, `${size}`)), revision: 2 ** 40 }));

      expect(await log.append(chunks)).not.toContain(false);

      for (const each of chunks) expect(digests(await log.readStream(each.stream, 0, 10))).toEqual(digests([each]));
      expect(await follow(log)).toHaveLength(sizes.length);
    });

    it('never mixes two large chunks that race', async () => {
      const logs = [await open(location), await open(location)];
      const offers = logs.map((_, writer) => chunk('read/a', 0, noise(2 * MEBIBYTE, `${writer}`)));

      const answers = (await Promise.all(logs.map((log, writer) => log.append([offers[writer]!])))).flat();
      await fill(logs[0]!, [chunk('read/a', 1)]);

      const expected = [...offers.filter((_, writer) => answers[writer]), chunk('read/a', 1)];
      expect(digests(await logs[1]!.readStream('read/a', 0, 10))).toEqual(digests(expected));
      expect((await follow(logs[1]!)).map(label)).toEqual(['read/a#0', 'read/a#1']);
    });

    it('shows a follower each acknowledged chunk, once and in order, while others write', async () => {
      const follower = await open(location);
      const writers = await Promise.all(range(4).map(() => open(location)));
      const acknowledged: string[] = [];
      const seen: LogEntry[] = [];
      let writing = true;
      const catchUp = async () => {
        const due = [...acknowledged];
        seen.push(...(await follow(follower, seen.at(-1)?.position, 7)));
        expect(seen.map(label)).toEqual(expect.arrayContaining(due));
      };
      const write = async (log: EventLog, writer: number) => {
        for (const sequence of range(30)) {
          // Slow commits among quick ones, so that a later position has its chance to appear first.
          const next = chunk(`read/${writer}`, sequence, noise((sequence + writer) % 4 === 0 ? 100_000 : 10));
          await fill(log, [next]);
          acknowledged.push(label(next));
          await new Promise(setImmediate);
        }
      };
      const keepUp = async () => {
        for (; writing; await new Promise(setImmediate)) await catchUp();
      };

      await Promise.all([Promise.all(writers.map(write)).finally(() => (writing = false)), keepUp()]);
      await catchUp();

      for (const writer of range(4)) {
        const ofStream = seen.filter((entry) => entry.stream === `read/${writer}`);
        expect(ofStream.map((entry) => entry.sequence)).toEqual(range(30));
      }
    });

    it('agrees with a list per stream on any series of batches', async () => {
      const log = await open(location);
      const offer = fc.record({ stream: fc.nat(3), skew: fc.constantFrom(0, 0, 0, -1, 1), body: fc.uint8Array() });
      const batches = fc.array(fc.uniqueArray(offer, { selector: ({ stream }) => stream }), { maxLength: 8 });
      let run = 0;

      const agrees = fc.asyncProperty(batches, async (series) => {
        const names = range(4).map((stream) => `read/${run}-${stream}`);
        const model = names.map((): Chunk[] => []);
        run++;
        for (const [turn, batch] of series.entries()) {
          const chunks = batch.map(({ stream, skew, body }) =>
            chunk(names[stream]!, Math.max(0, model[stream]!.length + skew), Buffer.from([turn, ...body])),
          );
          const fits = batch.map(({ stream }, index) => chunks[index]!.sequence === model[stream]!.length);
          expect(await log.append(chunks)).toEqual(fits);
          batch.forEach(({ stream }, index) => fits[index] && model[stream]!.push(chunks[index]!));
        }
        expect(await Promise.all(names.map((stream) => log.readStream(stream, 0, 100)))).toEqual(model);
      });

      await fc.assert(agrees, { seed: 1, numRuns: 15 });
    });
  });
}
