import { LedgerError } from './errors';
import type { Shape } from './fields';
import { isJsonObject } from './json';
import { LIMITS, MEBIBYTE } from './limits';
import { suggestion } from './nearest';
import { compileSchema, explain, schemaOf } from './schema';
import { objectTidier, type Tidied } from './tidy';
import { DEFINITIONS, keyChecksum, type LedgerEvent, streamOf } from './vocabulary';

/** A valid event in the one form in which it is compared, hashed and stored. */
export interface CheckedEvent {
  event: LedgerEvent;
  /** RFC 8785. */
  json: string;
  stream: string;
  /** Of its natural key. */
  checksum: number;
}

const checkers = new Map<Shape, (value: unknown) => Tidied>();

function checkerOf(shape: Shape): (value: unknown) => Tidied {
  let checker = checkers.get(shape);
  if (!checker) {
    const schema = schemaOf(shape);
    const [validate, tidy] = [compileSchema(schema), objectTidier(schema)];
    checker = (value) => {
      if (!validate(value)) throw explain(validate.errors![0]!);
      return tidy(value);
    };
    checkers.set(shape, checker);
  }
  return checker;
}

/** A copy of `value` without nulls or secrets and with sorted keys. Throws if it does not fit the class. */
export const checkShape = <T extends object>(shape: Shape<T>, value: unknown): T => checkerOf(shape)(value).value as T;

/** `trusted` admits the events that only the ledger itself may write. */
export function checkEvent(value: unknown, trusted: boolean): CheckedEvent {
  if (!isJsonObject(value)) throw new LedgerError('malformed', 'An event must be a JSON object.');
  if (typeof value.type !== 'string') throw new LedgerError('malformed', '"type" is missing.');
  const definition = DEFINITIONS.get(value.type);
  if (!definition) {
    const hint = suggestion(value.type, [...DEFINITIONS.keys()]);
    throw new LedgerError('malformed', `${JSON.stringify(value.type.slice(0, 200))} is not an event type.${hint}`);
  }
  if (definition.internal && !trusted) throw new LedgerError('refused', `Only the ledger writes ${value.type} events.`);

  const { value: event, json } = checkerOf(definition.shape)(value) as Tidied & { value: LedgerEvent };
  if (json.length * 3 > LIMITS.eventBytes && Buffer.byteLength(json) > LIMITS.eventBytes) throw eventTooLarge();
  definition.check?.(event);
  return { event, json, stream: streamOf(event), checksum: keyChecksum(event, json) };
}

export const eventTooLarge = (): LedgerError =>
  new LedgerError('too_large', `An event may be at most ${LIMITS.eventBytes / MEBIBYTE} MiB.`);
