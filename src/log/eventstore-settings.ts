import { LedgerError } from '../../events/errors';
import type { ConnectionString } from './location';

export interface EventStoreSettings {
  /** As the client takes it. */
  connectionString: string;
  shown: string;
  /** Starts the name of every stream and event type, so that a server can hold several ledgers and other data. */
  prefix: string;
  /** How long the server may stay silent during a call. */
  deadlineMs: number;
}

const DEFAULT_DEADLINE_MS = 10_000;

const CLIENT_OPTIONS = [
  'tls',
  'tlsCAFile',
  'userCertFile',
  'userKeyFile',
  'connectionName',
  'defaultDeadline',
  'keepAliveInterval',
  'keepAliveTimeout',
  'maxDiscoverAttempts',
  'discoveryInterval',
  'gossipTimeout',
];

// Accepted only at the value that the ledger relies on. A follower, say, may lack a write that was acknowledged.
const FIXED_OPTIONS = ['nodepreference=leader', 'throwonappendfailure=true', 'tlsverifycert=true'];

export function eventStoreSettings(server: ConnectionString): EventStoreSettings {
  const settings = { shown: server.shown, prefix: 'drawledger', deadlineMs: DEFAULT_DEADLINE_MS };
  const passed: string[] = [];
  for (const [key, value] of new URLSearchParams(server.query.replaceAll('+', '%2B'))) {
    const option = CLIENT_OPTIONS.find((name) => name.toLowerCase() === key.toLowerCase());
    if (option) {
      passed.push(`${option}=${encodeURIComponent(value)}`);
      if (option === 'defaultDeadline') settings.deadlineMs = parseInt(value, 10);
    } else if (key.toLowerCase() === 'ledger') {
      if (!/^\w+$/.test(value)) throw new LedgerError('usage', 'The ledger option takes letters, digits and _.');
      settings.prefix = `drawledger.${value}`;
      settings.shown = `${server.shown}?ledger=${value}`;
    } else if (!FIXED_OPTIONS.includes(`${key}=${value}`.toLowerCase())) {
      // The client would ignore it, and print a warning that quotes the password.
      throw new LedgerError(
        'usage',
        `Remove "${key}" from the connection string of ${server.shown}. The options are ledger, ${CLIENT_OPTIONS.join(', ')}.`,
      );
    }
  }
  const scheme = server.scheme.replace('kurrentdb', 'esdb');
  // The client would cut a password short at a colon.
  const credentials = server.credentials.replace(/(?<=:.*):/g, '%3A');
  const query = passed.length > 0 ? `?${passed.join('&')}` : '';
  return { ...settings, connectionString: `${scheme}://${credentials}${server.address.replace(/\/$/, '')}${query}` };
}
