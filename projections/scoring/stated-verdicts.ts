import type { JsonObject } from '../../events/json';
import { findObjects, parseObject, valuesOfKey } from './json-objects';
import { isRefusal, type Reading, type Scale } from './scale';

export interface StatedVerdict {
  reading: Reading;
  /** Where the reply states it. */
  start: number;
  end: number;
  /** Begun but not properly closed: it can contradict another verdict, but never be the score. */
  broken?: boolean;
}

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
// Straight after a name, as in `list[[1]]`, double brackets are an index.
const MARKED = /<score>([^<>]{0,200})<\/score>|(?<![a-z\d)])\[\[([^[\]]{0,200})\]\]/gi;
const OUT_OF = /^[*_ ]{0,4}(?:\/|out of) ?(\d+(?:\.\d+)?)/i;
const BROKEN = /(?:["']score["']\s{0,8}:\s{0,8}["']?|<score>\s{0,8})([+-]?[\w.]{1,64})/gi;
const LAST_LINE = /^([*_]{0,3})((?:final score|score|rating)[*_]{0,3}:[*_ \t]*)?([^\s*_].*?)([*_]{0,3})$/i;
const LONGEST_VERDICT_LINE = 256;

/** Every verdict that a reply states, in any of the default forms. */
export function statedVerdicts(text: string, cutOff: boolean, scale: Scale): StatedVerdict[] {
  const trimmed = text.trim();
  const whole = trimmed.startsWith('{') && trimmed.endsWith('}') ? parseObject(trimmed) : undefined;
  if (whole) return objectVerdicts(whole, trimmed, text.indexOf('{'), scale);
  if (JSON_NUMBER.test(trimmed)) {
    return [{ reading: scale.read(Number(trimmed)), start: 0, end: text.length, broken: cutOff }];
  }
  if (/^"refusal"$/i.test(trimmed)) return [{ reading: 'refusal', start: 0, end: text.length }];

  const verdicts: StatedVerdict[] = [];
  let prose = '';
  for (const { object, start, end } of findObjects(text, cutOff)) {
    verdicts.push(...objectVerdicts(object, text.slice(start, end), start, scale));
    // What an object quotes in its strings is not stated. The filler keeps every offset.
    prose += text.slice(prose.length, start) + '#'.repeat(end - start);
  }
  prose += text.slice(prose.length);

  const usable = (found: StatedVerdict[]): StatedVerdict[] => found.filter(({ reading }) => reading !== 'unusable');
  const isOnScale = ({ end }: StatedVerdict): boolean =>
    Number(OUT_OF.exec(prose.slice(end, end + 32))?.[1] ?? scale.highest) === scale.highest;
  return verdicts.concat(
    usable(matchedVerdicts(prose, MARKED, false, scale)).filter(isOnScale),
    usable(matchedVerdicts(prose, BROKEN, false, scale)).map((verdict) => ({ ...verdict, broken: true })),
    scale.announced ? matchedVerdicts(prose, scale.announced, cutOff, scale) : [],
    usable(lastLineVerdict(prose, cutOff, scale)),
  );
}

/** One verdict for each match of a pattern. Where a reply was cut off, a capture that ends it may be incomplete. */
export function matchedVerdicts(text: string, pattern: RegExp, cutOff: boolean, scale: Scale): StatedVerdict[] {
  const verdicts: StatedVerdict[] = [];
  for (const match of text.matchAll(pattern)) {
    const captured = match[1] ?? match[2];
    if (!captured) continue;
    const end = match.index + match[0].length;
    const broken = cutOff && match[0].endsWith(captured) && /^\.?\d*$/.test(text.slice(end, end + 64));
    verdicts.push({ reading: scale.read(captured), start: match.index, end, broken });
  }
  return verdicts;
}

function objectVerdicts(object: JsonObject, source: string, start: number, scale: Scale): StatedVerdict[] {
  const key = scale.keys.find((name) => object[name] !== undefined);
  if (key === undefined) return [];
  const verdictOf = (value: unknown): StatedVerdict => ({
    reading: object.error && !isRefusal(value) ? 'unusable' : scale.read(value),
    start,
    end: start + source.length,
  });
  const quotedKey = `"${key}"`;
  const isRepeated = source.includes(quotedKey, source.indexOf(quotedKey) + 1);
  return isRepeated ? valuesOfKey(source, key).map(verdictOf) : [verdictOf(object[key])];
}

function lastLineVerdict(text: string, cutOff: boolean, scale: Scale): StatedVerdict[] {
  const end = text.trimEnd().length;
  const line = text.slice(text.lastIndexOf('\n', end - 1) + 1, end).trim();
  const match = line.length <= LONGEST_VERDICT_LINE ? LAST_LINE.exec(line) : null;
  if (!match) return [];
  const [, opening, lead, stated, closing] = match;
  const broken = cutOff && !(closing && (opening || lead));
  // A bare number at the point of a cut is as likely the start of a list item as a verdict.
  if (broken && !lead) return [];
  // A word may end its sentence; "3." opens a list item.
  const reading = scale.read(/\p{L}\.$/u.test(stated!) ? stated!.slice(0, -1) : stated);
  return [{ reading, start: end - line.length, end, broken }];
}
