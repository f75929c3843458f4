import type { ValidateFunction } from 'ajv';
import { LedgerError } from './errors';
import type { Schema, Shape } from './fields';
import { canonicalJson, isJsonObject } from './json';
import { LIMITS, MEBIBYTE } from './limits';
import { suggestion } from './nearest';
import { compileSchema, explain, schemaOf } from './schema';
import { isSecretName, MASK, maskSecrets } from './secrets';
import { definitionOf, type LedgerEvent, naturalKey, streamOf, VOCABULARY } from './vocabulary';

/** A valid event in the one form in which it is compared, hashed and stored. */
export interface CheckedEvent {
  event: LedgerEvent;
  /** RFC 8785. */
  json: string;
  stream: string;
  key: string;
}

type Fields = Record<string, unknown>;
type Tidy = (value: unknown, depth: number) => unknown;

const checkers = new Map<Shape, { validate: ValidateFunction; tidy: Tidy }>();

/** Set while tidying. JavaScript orders integer-like keys by number, so JSON.stringify would not be canonical. */
let sawIntegerKey = false;

/** A copy of `value` without nulls or secrets and with sorted keys. Throws if it does not fit the class. */
export function checkShape<T extends object>(shape: Shape<T>, value: unknown): T {
  let checker = checkers.get(shape);
  if (!checker) {
    const schema = schemaOf(shape);
    checkers.set(shape, (checker = { validate: compileSchema(schema), tidy: tidierOf(schema) }));
  }
  if (!checker.validate(value)) throw explain(checker.validate.errors![0]!);
  return checker.tidy(value, 1) as T;
}

/** `trusted` admits the events that only the ledger itself may write. */
export function checkEvent(value: unknown, trusted: boolean): CheckedEvent {
  if (!isJsonObject(value)) throw new LedgerError('malformed', 'An event must be a JSON object.');
  if (typeof value.type !== 'string') throw new LedgerError('malformed', '"type" is missing.');
  if (!Object.hasOwn(VOCABULARY, value.type)) {
    const hint = suggestion(value.type, Object.keys(VOCABULARY));
    throw new LedgerError('malformed', `${JSON.stringify(value.type.slice(0, 200))} is not an event type.${hint}`);
  }
  const definition = definitionOf(value as unknown as LedgerEvent);
  if (definition.internal && !trusted) throw new LedgerError('refused', `Only the ledger writes ${value.type} events.`);

  sawIntegerKey = false;
  const event = checkShape(definition.shape, value) as LedgerEvent;
  const json = sawIntegerKey ? canonicalJson(event) : JSON.stringify(event);
  if (json.length * 3 > LIMITS.eventBytes && Buffer.byteLength(json) > LIMITS.eventBytes) throw eventTooLarge();
  definition.check?.(event);
  return { event, json, stream: streamOf(event), key: naturalKey(event, json) };
}

export const eventTooLarge = (): LedgerError =>
  new LedgerError('too_large', `An event may be at most ${LIMITS.eventBytes / MEBIBYTE} MiB.`);

function tidierOf({ properties, required = [], items, additionalProperties, masked = false }: Schema): Tidy {
  if (additionalProperties && additionalProperties.properties) {
    const tidyValue = tidierOf(additionalProperties);
    return (map, depth) =>
      Object.fromEntries(Object.entries(map as Fields).map(([name, value]) => [name, tidyValue(value, depth + 1)]));
  }
  if (items) {
    const tidyItem = tidierOf(items);
    return (list, depth) => (list as unknown[]).map((item) => tidyItem(item, depth + 1));
  }
  if (!properties) return (value, depth) => tidyJson(value, depth, masked);
  const fields = Object.entries(properties).map(([name, schema]) => ({
    name,
    tidy: tidierOf(schema),
    keepsNull: required.includes(name),
  }));
  return (object, depth) => {
    const tidied: Fields = {};
    for (const { name, tidy, keepsNull } of fields) {
      const value = (object as Fields)[name];
      if (value !== undefined && (value !== null || keepsNull)) tidied[name] = tidy(value, depth + 1);
    }
    return tidied;
  };
}

function tidyJson(value: unknown, depth: number, masked: boolean): unknown {
  if (typeof value === 'string') return masked ? maskSecrets(value) : value;
  // Adding 0 turns -0, which JSON cannot hold, into 0.
  if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (depth > LIMITS.jsonDepth) throw new LedgerError('too_large', `JSON may nest at most ${LIMITS.jsonDepth} deep.`);
  if (Array.isArray(value)) return value.map((item) => tidyJson(item ?? null, depth + 1, masked));

  // Without a prototype, "__proto__" is a key like any other.
  const tidied: Fields = Object.hasOwn(value, '__proto__') ? Object.create(null) : {};
  for (const name of Object.keys(value).sort()) {
    const member = (value as Fields)[name];
    if (member === undefined) continue;
    if (name.charCodeAt(0) <= 57) sawIntegerKey = true;
    const isSecret = masked && typeof member === 'string' && isSecretName(name);
    tidied[name] = isSecret ? MASK : tidyJson(member, depth + 1, masked);
  }
  return tidied;
}
