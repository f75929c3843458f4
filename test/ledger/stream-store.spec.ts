import { startFold } from '../../src/ledger/fold';
import { StreamStore } from '../../src/ledger/stream-store';

const reads = Array.from({ length: 20 }, (_, index) => `read/${index}`);

/** Appends to each read once, and answers how many had to be folded again. */
function round(store) {
  const missed = reads.filter((stream) => {
    const held = store.get(stream);
    store.expect(stream);
    store.put(held ?? { ...startFold(stream), revision: 100_000 });
    return !held;
  });
  return missed.length;
}

it('keeps streams that are written in rotation, though they outgrow its usual room', () => {
  const store = new StreamStore();

  expect(Array.from({ length: 6 }, () => round(store))).toStrictEqual([20, 20, 20, 15, 0, 0]);
});

it('keeps to its usual room through the three passes of an import, and through any number of queries', () => {
  const store = new StreamStore();
  for (let pass = 0; pass < 3; pass++) round(store);
  for (let pass = 0; pass < 10; pass++)
    for (const stream of reads) store.put({ ...startFold(stream), revision: 100_000 });

  expect(reads.filter((stream) => store.get(stream))).toStrictEqual(reads.slice(-5));
});
