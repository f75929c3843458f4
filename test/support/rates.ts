import { auditItems } from '../../src/ledger/audit';
import type { Ledger } from '../../src/ledger/ledger';
import { ledgerWith, replied } from './ledgers';

export const rateIn = async (ledger: Ledger, read = 'r') => (await ledger.view('read', read)).rate;

/** The rate of read `r` in a new ledger of these events. */
export const rateOfEvents = async (events: unknown[]) => rateIn(await ledgerWith(events));

export const codesOf = (findings: { code: string }[]) => findings.map(({ code }) => code);

/** One item for each reply, each with one draw. */
export const oneDrawEach = (read: string, replies: (string | number)[]) =>
  replies.map((reply, index) => replied(read, `item${index}`, 0, reply));

/** Every item of a read, with its attempts fetched. */
export async function auditOf(ledger: Ledger, read = 'r', request = {}) {
  const { nodes } = await auditItems(ledger, read, { first: 1000, ...request });
  return Promise.all(nodes.map(async ({ attempts, completion, ...item }) => ({ ...item, attempts: await attempts() })));
}

export const near = (value: number, digits = 10) => expect.closeTo(value, digits);

/** The folder of a closed ledger that holds these events. */
export async function folderWith(events: unknown[]) {
  const ledger = await ledgerWith(events);
  await ledger.close();
  return ledger.location;
}
