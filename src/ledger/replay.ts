import { type Policy, policyHash } from '../../events/policy';
import { streamName } from '../../events/streams';
import { type Rate, rateOf } from '../../projections/read/rate';
import {
  changedPolicy,
  flippedItems,
  NO_SLOT_CHANGES,
  type PolicyChange,
  type SlotChanges,
} from '../../projections/read/replay';
import { sameParser } from '../../projections/scoring/scorer';
import { giveWay } from '../give-way';
import type { Ledger } from './ledger';
import { type Progress, runTasks } from './parallel';
import { type ScoredRead, scoredReadOf } from './read-models';
import { selectReads } from './reads';
import type { RescoreTask } from './tasks';

export interface ReadReplay {
  read: string;
  before: Rate;
  after: Rate;
  policy: Policy;
  flippedCount: number;
  /** The items that fire, or have a score, on one side only. */
  flipped(): string[];
  slots: SlotChanges;
  /** The read as it would stand, for whatever rests on it. */
  replayed: ScoredRead;
}

const ADOPTIONS_AT_ONCE = 250;

/** What some reads would say under another policy. It calls no judge and writes nothing. */
export async function replayReads(
  ledger: Ledger,
  selection: string[] | undefined,
  change: PolicyChange,
  progress?: Progress,
): Promise<ReadReplay[]> {
  const ids = await selectReads(ledger, selection);
  const replays = new Map<string, ReadReplay>();
  const reparsing: (RescoreTask & { before: ScoredRead })[] = [];
  // Most reads share a policy, so it is changed and compared once for them all.
  const changes = new Map<string, { policy: Policy; keepsParser: boolean }>();

  for (const id of ids) {
    await giveWay();
    const stream = streamName('read', id);
    const before = scoredReadOf(ledger.readModels.row(stream)!);
    const { view, scores, setRevision, standings } = before;
    if (!changes.has(view.rate.policy)) {
      const policy = changedPolicy(id, view.policy, change);
      changes.set(view.rate.policy, { policy, keepsParser: sameParser(policy, view.policy) });
    }
    const { policy, keepsParser } = changes.get(view.rate.policy)!;
    if (keepsParser) {
      const after = { ...before, view: { ...view, policy, rate: rateOf(id, view.tally, scores, policy) } };
      replays.set(id, replayOf(before, after, NO_SLOT_CHANGES));
    } else reparsing.push({ stream, revision: view.revision, set: view.set, setRevision, policy, standings, before });
  }

  let next = 0;
  for await (const results of runTasks(ledger, 'rescore', reparsing, ({ before, ...task }) => task, progress)) {
    for (const { row, slots } of results) {
      const { before } = reparsing[next++]!;
      replays.set(before.view.id, replayOf(before, scoredReadOf(row), slots));
    }
  }
  return ids.map((id) => replays.get(id)!);
}

function replayOf(before: ScoredRead, after: ScoredRead, slots: SlotChanges): ReadReplay {
  const { id, policy, rate } = after.view;
  const flipped = flippedItems(
    { scores: before.scores, rule: before.view.policy },
    { scores: after.scores, rule: policy },
  );
  return {
    read: id,
    before: before.view.rate,
    after: rate,
    policy,
    flippedCount: flipped.length,
    flipped: () => flipped.map((item) => before.labels().ids[item]!),
    slots,
    replayed: after,
  };
}

/** Records each replay's policy on its read, unless the read already has it. Returns how many changed. */
export async function adopt(ledger: Ledger, replays: ReadReplay[], reason?: string, sender?: string): Promise<number> {
  const { decide } = await import('./append');
  let adopted = 0;
  for (let start = 0; start < replays.length; start += ADOPTIONS_AT_ONCE) {
    const adoptions = replays.slice(start, start + ADOPTIONS_AT_ONCE).map(({ read, policy }) =>
      decide(
        ledger,
        'read',
        read,
        (state) => {
          if (policyHash(state.policy) === policyHash(policy)) return [];
          const adoption = 1 + Math.max(0, ...state.adoptions.map((earlier) => earlier.adoption));
          return [{ type: 'policy.adopted', read, adoption, policy, reason }];
        },
        sender,
      ),
    );
    adopted += (await Promise.all(adoptions)).flat().length;
  }
  return adopted;
}
