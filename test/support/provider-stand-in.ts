import { messageFor, type MessageRequest, type StandInResponse, startStandIn } from '../../src/demo/stand-in';
import { cleanUpLater } from './scratch';

export { OVERLOADED } from '../../src/demo/stand-in';

export const KEY = 'a-key-that-only-the-stand-in-knows';

export interface Call {
  /** From 1, over all calls. */
  number: number;
  /** From 1, over the calls with this prompt. */
  repeat: number;
  prompt: string;
  maxTokens: number;
  body: MessageRequest & Record<string, unknown>;
  path: string;
  at: number;
}

type Said = { text: string; stopReason?: string };

/** A reply, an HTTP response, or undefined to drop the connection. In a batch, undefined leaves the result out. */
export type Scripted = string | Said | StandInResponse | { batchResult: object } | undefined;
export type Script = (call: Call) => Scripted | Promise<Scripted>;

export const apiError = (status: number, type: string, more: object = {}, headers = {}): StandInResponse => ({
  status,
  headers,
  body: { type: 'error', error: { type, message: `A ${type}`, ...more }, request_id: 'req_failed' },
});

interface Batch {
  id: string;
  createdAt: string;
  requests: { custom_id: string; params: MessageRequest }[];
  results?: string;
  cancelled?: boolean;
}

function chatCompletionOf(message: any) {
  const finish_reason =
    { end_turn: 'stop', max_tokens: 'length' }[message.stop_reason as string] ?? message.stop_reason;
  const { input_tokens: prompt_tokens, output_tokens: completion_tokens } = message.usage;
  const choice = { index: 0, message: { role: 'assistant', content: message.content[0]?.text ?? null }, finish_reason };
  return { id: 'chatcmpl-1', model: message.model, choices: [choice], usage: { prompt_tokens, completion_tokens } };
}

/** Anthropic's Messages and Message Batches, and OpenAI's chat completions. Change `script` to change its behaviour. */
export async function startProvider(script: Script = () => '{"score": 80}') {
  const calls: Call[] = [];
  const repeats = new Map<string, number>();
  const batches: Batch[] = [];
  let inFlight = 0;

  async function answer(body: any, path: string): Promise<Exclude<Scripted, string | Said>> {
    const prompt = body.messages.at(-1).content;
    repeats.set(prompt, (repeats.get(prompt) ?? 0) + 1);
    const call = {
      number: calls.length + 1,
      repeat: repeats.get(prompt)!,
      prompt,
      maxTokens: body.max_tokens,
      body,
      path,
      at: Date.now(),
    };
    calls.push(call);
    provider.mostInFlight = Math.max(provider.mostInFlight, ++inFlight);
    const scripted = await provider.script(call);
    inFlight -= 1;
    const said = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (!said || !('text' in said)) return said;
    const message = messageFor(body, said.text, (said as Said).stopReason);
    return { body: path === '/v1/chat/completions' ? chatCompletionOf(message) : message };
  }

  async function resultsOf({ requests, cancelled }: Batch) {
    const lines: string[] = [];
    for (const { custom_id, params } of requests) {
      const given: any = cancelled ? { batchResult: { type: 'canceled' } } : await answer(params, 'batch');
      if (!given) continue;
      const result =
        given.batchResult ??
        (given.status ? { type: 'errored', error: given.body } : { type: 'succeeded', message: given.body });
      lines.unshift(`${JSON.stringify({ custom_id, result })}\n`);
    }
    return lines.join('');
  }

  async function statusOf(batch: Batch) {
    if (!provider.holdBatches || batch.cancelled) batch.results ??= await resultsOf(batch);
    const [ended, size] = [batch.results !== undefined, batch.requests.length];
    return {
      id: batch.id,
      type: 'message_batch',
      created_at: batch.createdAt,
      processing_status: ended ? 'ended' : 'in_progress',
      request_counts: {
        processing: ended ? 0 : size,
        succeeded: ended ? size : 0,
        errored: 0,
        canceled: 0,
        expired: 0,
      },
      results_url: ended ? `${url}/v1/messages/batches/${batch.id}/results` : null,
    };
  }

  async function serveBatches(body: any, id?: string, action?: string): Promise<StandInResponse | undefined> {
    if (id) {
      const batch = batches.find((each) => each.id === id);
      if (!batch) return apiError(404, 'not_found_error');
      if (action === 'cancel') batch.cancelled = true;
      return { body: action === 'results' ? batch.results : await statusOf(batch) };
    }
    if (!body) return { body: { data: await Promise.all(batches.toReversed().map(statusOf)), has_more: false } };
    const ids = body.requests.map(({ custom_id }) => custom_id);
    if (new Set(ids).size < ids.length || !ids.every((each) => /^[a-zA-Z0-9_-]{1,64}$/.test(each))) {
      return apiError(400, 'invalid_request_error');
    }
    const fault = provider.submissionFaults.shift();
    if (typeof fault === 'object') return fault;
    if (fault === 'lose the request') return undefined;
    batches.push({ id: `msgbatch_${batches.length}`, createdAt: new Date().toISOString(), requests: body.requests });
    return fault === 'lose the reply'
      ? undefined
      : { body: { id: batches.at(-1)!.id, processing_status: 'in_progress' } };
  }

  const { url, close } = await startStandIn<any>(async (body, request) => {
    const path = request.url!.split('?')[0]!;
    const key = request.headers.authorization?.replace('Bearer ', '');
    if (key !== KEY) return apiError(401, 'authentication_error', { message: `The key ${key} is not valid` });
    const batchPath = /^\/v1\/messages\/batches(?:\/(\w+)(?:\/(\w+))?)?$/.exec(path);
    return batchPath ? serveBatches(body, batchPath[1], batchPath[2]) : ((await answer(body, path)) as StandInResponse);
  });
  cleanUpLater(close);

  const provider = {
    url,
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY },
    script,
    calls,
    mostInFlight: 0,
    batches,
    /** While this is set, no batch ends. */
    holdBatches: false,
    /** What befalls the next submissions. */
    submissionFaults: [] as ('lose the reply' | 'lose the request' | StandInResponse)[],
  };
  return provider;
}
