import type {
  ChatMessage,
  CompletionGenerated,
  GenerationFailed,
  SetOpened,
  TrancheOpened,
} from '../../events/set.events';
import { claimedItems } from '../../projections/judging/slots';
import { wasCutOff, wasRefused } from '../../projections/scoring/failures';
import type { SetState } from '../../projections/set/set.fold';
import { type Target, withClaim } from '../judge/claims';
import { allEnded, type Job, uniqueName } from '../judge/job';
import { type Answer, isUnknownModel, type Prompt } from '../judge/providers/provider';

/** One completion to ask for. */
export type Generation = Pick<
  CompletionGenerated,
  'item' | 'question' | 'prompt' | 'variant' | 'prefix' | 'instruction'
>;

export type SetOpening = [SetOpened, TrancheOpened];

export interface GenerateTask extends Omit<Prompt, 'messages'> {
  kind: 'generate';
  set: string;
  tranche: number;
  provider: string;
  checkpoint?: string;
  tries: number;
  opening: SetOpening;
  /** The revision of the set when the job began. */
  began: number;
  requests: Generation[];
}

/** A refusal or an empty text is the generator's answer. Asking again would raise the yield. */
export function awaitsText({ items }: SetState, item: string): boolean {
  const candidate = items.get(item);
  return !candidate || candidate.failure === 'api_error';
}

/** An item that failed since the job `began` has had its tries. */
export const isDue = (state: SetState, item: string, began: number): boolean =>
  awaitsText(state, item) && (state.items.get(item)?.revision ?? 0) <= began;

export const setTarget = ([opened, tranche]: SetOpening): Target<'set'> => ({
  kind: 'set',
  id: opened.set,
  opening: [opened, tranche],
  openedAs(state) {
    const requested = state.requested.get(tranche.tranche);
    return [state.opened, requested === undefined ? undefined : { ...tranche, requested }];
  },
});

/** The instruction joins the system prompt for this call only. The stored prefix never holds it. */
function messagesOf({ prefix = [], instruction, prompt }: Generation): ChatMessage[] {
  const system = [
    ...prefix.filter(({ role }) => role === 'system').map(({ content }) => content),
    ...(instruction ? [instruction] : []),
  ];
  return [
    ...(system.length > 0 ? [{ role: 'system', content: system.join('\n\n') }] : []),
    ...prefix.filter(({ role }) => role !== 'system'),
    { role: 'user', content: prompt },
  ];
}

function eventOf(task: GenerateTask, request: Generation, answer: Answer): CompletionGenerated | GenerationFailed {
  const { set, tranche, model, checkpoint } = task;
  const { item, question, variant } = request;
  const generator = isUnknownModel(answer) ? undefined : model;
  const common = { set, tranche, item, question, variant, generator, requestId: answer.requestId };
  // Each call has a name of its own, which keeps two alike from being stored as one.
  const call = uniqueName();
  const failed = { type: 'generation.failed' as const, ...common };
  if (answer.kind === 'failure')
    return { ...failed, reason: 'api_error', message: answer.message, status: answer.status, meta: { call } };

  const { text, stopReason, usage } = answer;
  const reason = wasRefused(stopReason) ? 'refusal' : text.trim() === '' && 'empty';
  if (reason) return { ...failed, reason, message: text, meta: { call, stopReason, usage } };
  return { type: 'completion.generated', ...request, ...common, launch: call, text, stopReason, usage, checkpoint };
}

/** Claims those of a task's items that are still free, and asks the generator for each. */
export async function generateItems(job: Job, task: GenerateTask): Promise<void> {
  const { model, maxTokens, temperature, tries, began } = task;
  const provider = await job.provider(task.provider);

  const choose = (state: SetState, now: number): { items: string[]; free: Generation[] } | undefined => {
    const claimed = claimedItems(state.work, now);
    const free = task.requests.filter(({ item }) => isDue(state, item, began) && !claimed.has(item));
    return free.length > 0 ? { items: free.map(({ item }) => item), free } : undefined;
  };
  await withClaim(job, setTarget(task.opening), uniqueName(), choose, ({ free }, ensureOpen) => {
    const generate = (request: Generation): Promise<void> =>
      job.ask(provider, { model, maxTokens, temperature, messages: messagesOf(request) }, tries, async (answer) => {
        const event = eventOf(task, request, answer);
        if (!isUnknownModel(answer)) await ensureOpen();
        await job.append([event]);
        if (event.type === 'generation.failed') return event.reason;
        return wasCutOff(event.stopReason) ? 'cut_off' : 'generated';
      });
    return allEnded(free.map(generate));
  });
}
