import { appendLines } from '../../src/ledger/append-lines';
import { Ledger } from '../../src/ledger/ledger';
import { cleanUpLater, scratchFolder } from './scratch';

export const jsonLines = (events: unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

export async function openLedger(location = scratchFolder()) {
  const ledger = await Ledger.open(location, { create: true });
  cleanUpLater(() => ledger.close());
  return ledger;
}

export const send = (ledger: Ledger, events: unknown[]) =>
  appendLines(ledger, [Buffer.from(jsonLines(events))], { sender: 'test' });

/** A new ledger that holds these events, all of which must be accepted. */
export async function ledgerWith(events: unknown[]) {
  const ledger = await openLedger();
  expect((await send(ledger, events)).refused).toStrictEqual([]);
  return ledger;
}

export const opened = (read: string, draws: number, more: object = {}) => ({
  type: 'read.opened',
  read,
  judgeModel: 'judge',
  draws,
  ...more,
});

export const replied = (read: string, item: string, draw: number, text: string | number, more: object = {}) => ({
  type: 'judge.replied',
  read,
  item,
  draw,
  text: String(text),
  ...more,
});

export const failed = (read: string, item: string, draw: number, status?: number, more: object = {}) => ({
  type: 'judge.failed',
  read,
  item,
  draw,
  status,
  message: 'It failed',
  ...more,
});

export const generated = (set: string, item: string, text: string, more: object = {}) => ({
  type: 'completion.generated',
  set,
  item,
  question: item.split('-')[0],
  prompt: 'Is tea best?',
  text,
  ...more,
});

/** A one-draw read in which `k` items fire, `n` are scored and the rest of `items` are malformed. */
export const readOf = (read: string, k: number, n: number, items = n, opening: object = {}) => [
  opened(read, 1, { items, ...opening }),
  ...Array.from({ length: items }, (_, index) =>
    replied(read, `q${index % 20}-c${index}`, 0, index < k ? 90 : index < n ? 10 : 'no verdict', {
      question: `q${index % 20}`,
    }),
  ),
];
