import Ajv, { type ErrorObject, type ValidateFunction } from 'ajv';
import { targetConstructorToSchema } from 'class-validator-jsonschema';
import { LedgerError } from './errors';
import { PATTERNS, type Schema, type Shape } from './fields';
import { suggestion } from './nearest';

/** The JSON Schema of a class, with its fields in canonical order. An optional field admits null. */
export function schemaOf(shape: Shape): Schema {
  const { properties = {}, required = [] } = targetConstructorToSchema(shape) as Schema;
  const fields = Object.keys(properties)
    .sort()
    .map((name): [string, Schema] => {
      const schema = inlineShapes(properties[name]!);
      return [name, required.includes(name) ? schema : orNull(schema)];
    });
  return { type: 'object', properties: Object.fromEntries(fields), required, additionalProperties: false };
}

function inlineShapes({ shape, $ref, ...schema }: Schema): Schema {
  if (shape) return { description: schema.description, ...schemaOf(shape) };
  if (schema.additionalProperties)
    return { ...schema, additionalProperties: inlineShapes(schema.additionalProperties) };
  return schema.items ? { ...schema, items: inlineShapes(schema.items) } : schema;
}

const orNull = (schema: Schema): Schema => ({
  ...schema,
  ...(schema.type && { type: [schema.type, 'null'].flat() }),
  ...(schema.enum && { enum: [...schema.enum, null] }),
});

// The schemas are our own, so checking them against the meta-schema would only slow start-up.
const ajv = new Ajv({ verbose: true, allowUnionTypes: true, validateSchema: false, meta: false, keywords: ['masked'] });

export const compileSchema = (schema: Schema): ValidateFunction => ajv.compile(schema);

const PATTERN_MEANINGS: Record<string, string> = {
  [PATTERNS.streamId.source]: 'must not be empty or hold control characters',
  [PATTERNS.sha256.source]: 'must be a SHA-256 hash: 64 lower-case hex digits',
  [PATTERNS.time.source]: 'must be a time such as 2027-01-31T12:00:00Z',
};

export function explain({ instancePath, keyword, params, parentSchema, message, data }: ErrorObject): LedgerError {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const fault = (text: string, at: string[] = path): LedgerError => new LedgerError('malformed', text, at);
  const quoted = (...more: string[]): string => JSON.stringify([...path, ...more].join('.').slice(0, 200));
  if (keyword === 'required') return fault(`${quoted(params.missingProperty)} is missing.`);
  if (keyword === 'additionalProperties') {
    const name = params.additionalProperty as string;
    const hint = suggestion(name, Object.keys(parentSchema?.properties ?? {}));
    return fault(`${quoted(name)} is not a known field.${hint}`, [...path, name]);
  }
  const subject = path.length > 0 ? quoted() : 'It';
  if (keyword === 'enum') {
    const allowed = (params.allowedValues as (string | null)[]).filter((value) => value !== null);
    return fault(`${subject} must be one of ${allowed.join(', ')}.${suggestion(String(data), allowed)}`);
  }
  if (keyword === 'type') {
    const found = data === null ? 'null' : Array.isArray(data) ? 'array' : typeof data;
    const shown = typeof data === 'number' ? `the number ${data}` : found;
    return fault(`${subject} must be of type ${[params.type].flat()[0]}, not ${shown}.`);
  }
  return fault(`${subject} ${PATTERN_MEANINGS[params.pattern as string] ?? message}.`);
}
