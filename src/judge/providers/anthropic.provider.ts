import Anthropic from '@anthropic-ai/sdk';
import type { MessageBatch, MessageBatchResult } from '@anthropic-ai/sdk/resources/messages/batches';
import { LedgerError } from '../../../events/errors';
import { STATUS_OF_TYPE } from './error-types';
import {
  type Answer,
  baseUrlIn,
  type Batches,
  CALL_TIMEOUT_MS,
  type Environment,
  type Prompt,
  type Provider,
  type RemoteBatch,
  type Reply,
  sdkFailure,
} from './provider';

export function anthropicProvider(environment: Environment): Provider {
  const [keyName, urlName] = ['ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL'];
  const [apiKey, authToken] = [environment[keyName]?.trim(), environment.ANTHROPIC_AUTH_TOKEN?.trim()];
  if (!apiKey && !authToken) throw new LedgerError('refused', `There is no API key. Set ${keyName}.`);
  const client = new Anthropic({
    ...(apiKey ? { apiKey } : { authToken }),
    baseURL: baseUrlIn(environment, urlName),
    // The SDK's own retries would be calls that are on no record.
    maxRetries: 0,
    timeout: CALL_TIMEOUT_MS,
  });
  return {
    keyName,
    urlName,
    async call(prompt) {
      const { data, request_id } = await client.messages.create(paramsOf(prompt)).withResponse();
      if (!Array.isArray(data?.content)) throw new Error('What came back is no reply of the Messages API.');
      return replyOf(data, request_id);
    },
    failureOf: (error) => ({
      ...sdkFailure(error, apiKey || authToken!),
      spendCap: error instanceof Anthropic.APIError && !!error.errorCode?.endsWith('spend_limit_reached'),
    }),
    batches: batchesOf(client),
  };
}

function paramsOf({ model, maxTokens, messages, temperature }: Prompt): Anthropic.MessageCreateParamsNonStreaming {
  const system = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
  return {
    model,
    max_tokens: maxTokens,
    messages: messages.filter(({ role }) => role !== 'system') as Anthropic.MessageParam[],
    ...(system.length > 0 && { system: system.join('\n\n') }),
    // Only older models take one, so the SDK's types no longer list it.
    ...(temperature !== undefined && { temperature }),
  };
}

const replyOf = ({ content, stop_reason, model, usage }: Anthropic.Message, requestId?: string | null): Reply => ({
  kind: 'reply',
  text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
  stopReason: stop_reason || undefined,
  model: model || undefined,
  usage: usage && { ...usage },
  requestId: requestId || undefined,
});

function answerOf(result: MessageBatchResult): Answer {
  if (result.type === 'succeeded') return replyOf(result.message);
  if (result.type !== 'errored') return { kind: 'failure', message: `batch_error: ${result.type}` };
  const { error, request_id } = result.error;
  return {
    kind: 'failure',
    message: `${error.type}: ${error.message}`,
    status: STATUS_OF_TYPE.get(error.type),
    requestId: request_id || undefined,
  };
}

function remoteBatchOf({ id, created_at, request_counts: counts, processing_status }: MessageBatch): RemoteBatch {
  const requests = counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired;
  return { id, createdAt: Date.parse(created_at), requests, ended: processing_status === 'ended' };
}

const batchesOf = ({ messages: { batches } }: Anthropic): Batches => ({
  create: async (requests) =>
    (
      await batches.create({
        requests: requests.map(({ id, prompt }) => ({ custom_id: id, params: paramsOf(prompt) })),
      })
    ).id,
  retrieve: async (id) => remoteBatchOf(await batches.retrieve(id)),
  async *list() {
    for await (const batch of batches.list({ limit: 100 })) yield remoteBatchOf(batch);
  },
  async *results(id) {
    for await (const { custom_id, result } of await batches.results(id))
      yield { id: custom_id, answer: answerOf(result) };
  },
  cancel: (id) => batches.cancel(id),
});
