import fc from 'fast-check';
import type { Schema } from '../../events/fields';
import { schemaOf } from '../../events/schema';
import { VOCABULARY } from '../../events/vocabulary';

/** Few, so that events meet in one stream or slot, and awkward. */
const names = fc.constantFrom('a', 'a', 'b', '1', '__proto__', 'constructor', 'x/y', 'é 語😀', "'; --", '*');

const numbers = fc.oneof(fc.integer({ min: -1, max: 101 }), fc.constantFrom(0, 0.5, 1, -0, 1e308, -1e308, 5e-324));

export const replyText = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        ...'{|}|"|:|,|[[|]]|\n|```json|```|<score>|</score>|{"score":|Score: |**|\\|REFUSAL| '.split('|'),
      ),
      numbers.map(String),
      numbers.map((score) => `\nScore: ${score}\n`),
      numbers.map((score) => JSON.stringify({ score })),
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.constantFrom('\0', '\ud800'),
    ),
    { maxLength: 8 },
  )
  .map((pieces) => pieces.join(''));

const anyJson = fc.oneof(fc.jsonValue({ maxDepth: 2 }), numbers, fc.constantFrom('NaN', 'Infinity'));
const fieldNames = fc.oneof(names, fc.constantFrom('score', 'error', 'loss', 'model', 'input_tokens'));

function fitting(schema: Schema, name = ''): fc.Arbitrary<unknown> {
  const { properties, required, items, pattern, minimum = 0, maximum = 2 ** 31 - 1 } = schema as any;
  if (schema.enum) return fc.constantFrom(...schema.enum);
  switch ([schema.type].flat()[0]) {
    case 'string':
      if (new RegExp(pattern ?? '', 'u').test('a')) return name === 'text' ? replyText : names;
      return fc.constantFrom(
        ...['a'.repeat(64), 'b'.repeat(64), '2027-01-31T12:00:00Z', '2027-99-99T99:00:00Z'].filter((text) =>
          new RegExp(pattern).test(text),
        ),
      );
    case 'integer':
      return fc.constantFrom(minimum, minimum, Math.min(minimum + 1, maximum), maximum);
    case 'number':
      return numbers;
    case 'boolean':
      return fc.boolean();
    case 'array':
      return fc.array(items ? fitting(items) : anyJson, { maxLength: 3 });
    case 'object': {
      if (!properties) return fc.dictionary(fieldNames, anyJson, { maxKeys: 3 });
      const fields = Object.entries<Schema>(properties).map(([field, inner]) => [field, fitting(inner, field)]);
      return fc.record(Object.fromEntries(fields), { requiredKeys: required });
    }
    default:
      return anyJson;
  }
}

/** An event of any type that mostly fits its schema, with no regard for sense. */
export const anyEvent = fc.oneof(
  ...Object.entries(VOCABULARY).map(([type, { shape }]) =>
    fitting(schemaOf(shape)).map((fields) => ({ ...(fields as object), type })),
  ),
);

const INSERTIONS = ['', '\n', '"', ',', '{', '}', '[', '-', '9', 'null', 'NaN', '1e999', '\\', '\0', '\ufeff'];

/** Cuts, overwrites and inserts a few bytes. */
export const damaged = (intact: Buffer) =>
  fc
    .array(
      fc.tuple(
        fc.nat(intact.length),
        fc.constantFrom(0, 1, 1, 5, 40, Infinity),
        fc.oneof(
          fc.constantFrom(...INSERTIONS).map((text) => Buffer.from(text)),
          fc.uint8Array({ maxLength: 3 }),
        ),
      ),
      { minLength: 1, maxLength: 3 },
    )
    .map((edits) =>
      edits.reduce<Buffer>(
        (bytes, [at, removed, inserted]) =>
          Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)]),
        intact,
      ),
    );

const pathsIn = (value: unknown): string[][] =>
  Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, member]) => [
    [key],
    ...pathsIn(member).map((path) => [key, ...path]),
  ]);

/** The same JSON with one member, at any depth, left out or of another type. */
export const misshapen = (intact: object) =>
  fc
    .tuple(
      fc.constantFrom(...pathsIn(intact)),
      fc.constantFrom<unknown>(undefined, null, true, -1, 1e9, '', 'x', [], [null], {}),
    )
    .map(([path, replacement]) => {
      const copy = JSON.parse(JSON.stringify(intact));
      path.slice(0, -1).reduce((parent, key) => parent[key], copy)[path.at(-1)!] = replacement;
      return copy;
    });
