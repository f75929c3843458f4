import OpenAI from 'openai';
import { LedgerError } from '../../../events/errors';
import { baseUrlIn, CALL_TIMEOUT_MS, type Environment, type Provider, sdkFailure } from './provider';

/** Any server with OpenAI's chat completions, such as vLLM. */
export function openaiProvider(environment: Environment): Provider {
  const [keyName, urlName] = ['OPENAI_API_KEY', 'OPENAI_BASE_URL'];
  const baseURL = baseUrlIn(environment, urlName);
  // vLLM checks no key unless it was started with one.
  const apiKey = environment[keyName]?.trim() || (baseURL && 'EMPTY');
  if (!apiKey)
    throw new LedgerError('refused', `There is no endpoint. Set ${urlName} for a server such as vLLM, or ${keyName}.`);
  const client = new OpenAI({ apiKey, baseURL, maxRetries: 0, timeout: CALL_TIMEOUT_MS });
  return {
    keyName,
    urlName,
    async call({ model, maxTokens, messages, temperature }) {
      // OpenAI's newer models refuse the old name, and other servers may ignore the new one.
      const budget = client.baseURL.startsWith('https://api.openai.com/') ? 'max_completion_tokens' : 'max_tokens';
      const { data, request_id } = await client.chat.completions
        .create({ model, messages: messages as OpenAI.ChatCompletionMessageParam[], temperature, [budget]: maxTokens })
        .withResponse();
      if (!data?.choices?.[0]?.message) throw new Error('What came back is no chat completion.');
      const { message, finish_reason } = data.choices[0];
      if (['abort', 'error'].includes(finish_reason))
        throw new Error(`The server broke off its reply (${finish_reason}).`);
      return {
        kind: 'reply',
        text: message.content ?? message.refusal ?? '',
        stopReason: message.refusal ? 'refusal' : finish_reason || undefined,
        model: data.model || undefined,
        usage: data.usage && { ...data.usage },
        requestId: request_id || data.id || undefined,
      };
    },
    failureOf: (error) => ({
      ...sdkFailure(error, apiKey),
      spendCap: error instanceof OpenAI.APIError && error.code === 'insufficient_quota',
    }),
  };
}
