import { LedgerError, messageOf } from '../../../events/errors';
import { MASK, maskSecrets } from '../../../events/secrets';
import type { ChatMessage } from '../../../events/set.events';
import { PROVIDERS } from '../defaults';

/** Where keys and base URLs come from. Never a request: a caller must not choose where a key is sent. */
export type Environment = Record<string, string | undefined>;

export const CALL_TIMEOUT_MS: number = 10 * 60_000;

export interface Prompt {
  model: string;
  maxTokens: number;
  messages: ChatMessage[];
  temperature?: number;
}

export interface Reply {
  kind: 'reply';
  text: string;
  stopReason?: string;
  model?: string;
  usage?: Record<string, unknown>;
  requestId?: string;
}

export interface Failure {
  kind: 'failure';
  message: string;
  /** Absent when no HTTP answer came. */
  status?: number;
  requestId?: string;
  retryAfterMs?: number;
  /** The account may spend no more, so that waiting will not help. */
  spendCap?: boolean;
}

export type Answer = Reply | Failure;

/** A read or a set opens with its first other answer, so that a mistyped model does not use up its id. */
export const isUnknownModel = (answer: Answer): boolean => answer.kind === 'failure' && answer.status === 404;

export interface RemoteBatch {
  id: string;
  createdAt: number;
  requests: number;
  ended: boolean;
}

/** Each method throws what `Provider.failureOf` can explain. */
export interface Batches {
  create(requests: { id: string; prompt: Prompt }[]): Promise<string>;
  retrieve(id: string): Promise<RemoteBatch>;
  /** Newest first. */
  list(): AsyncIterable<RemoteBatch>;
  results(id: string): AsyncIterable<{ id: string; answer: Answer }>;
  cancel(id: string): Promise<unknown>;
}

export interface Provider {
  /** The variable that holds its key. */
  keyName: string;
  /** The variable that holds its base URL. */
  urlName: string;
  /** Exactly one HTTP request. */
  call(prompt: Prompt): Promise<Reply>;
  failureOf(error: unknown): Failure;
  batches?: Batches;
}

export async function connect(name: string, environment: Environment): Promise<Provider> {
  if (name === 'anthropic') return (await import('./anthropic.provider')).anthropicProvider(environment);
  if (name === 'openai') return (await import('./openai.provider')).openaiProvider(environment);
  throw new LedgerError('refused', `There is no provider ${JSON.stringify(name)}. Use ${PROVIDERS.join(' or ')}.`);
}

export function baseUrlIn(environment: Environment, name: string): string | undefined {
  const url = environment[name]?.trim() || undefined;
  if (url === undefined || (/^https?:\/\//i.test(url) && URL.canParse(url))) return url;
  throw new LedgerError('refused', `${name} must be a URL that starts with http:// or https://.`);
}

/** Shorter keys are placeholders for servers that check none, and masking one would garble the message. */
const SHORTEST_KEY = 8;

/** The errors of both SDKs have this shape. */
export function sdkFailure(error: unknown, key: string): Failure {
  const { status, headers, requestID, cause } = error as Error & {
    status?: number;
    headers?: Headers;
    requestID?: string;
  };
  const root = (cause as Error | undefined)?.cause ?? cause;
  const message = root ? `${messageOf(error)} (${messageOf(root)})` : messageOf(error);
  return {
    kind: 'failure',
    // A proxy's error page can be of any size, and some servers echo the key.
    message: maskSecrets(key.length < SHORTEST_KEY ? message : message.replaceAll(key, MASK)).slice(0, 2000),
    status: status && status < 600 ? status : undefined,
    requestId: requestID || undefined,
    retryAfterMs: headers && retryAfterMs(headers),
  };
}

function retryAfterMs(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const readings = [
    parseFloat(headers.get('retry-after-ms') ?? ''),
    1000 * parseFloat(after),
    Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
