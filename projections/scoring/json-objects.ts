import { isJsonObject, type JsonObject } from '../../events/json';

export interface FoundObject {
  object: JsonObject;
  start: number;
  end: number;
}

/** Each failed start may scan to the end of the reply, so their number is bounded to keep the whole linear. */
const MOST_FAILED_STARTS = 16;

export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The outermost JSON objects in a text. In one that was cut off, nothing inside an unclosed object is outermost. */
export function findObjects(text: string, cutOff: boolean): FoundObject[] {
  const found: FoundObject[] = [];
  const opening = /\{\s*"/g;
  let failedStarts = 0;
  for (let match = opening.exec(text); match && failedStarts < MOST_FAILED_STARTS; match = opening.exec(text)) {
    const end = endOfObject(text, match.index);
    if (end === undefined && cutOff) break;
    const object = end === undefined ? undefined : parseObject(text.slice(match.index, end));
    if (object) found.push({ object, start: match.index, end: end! });
    else failedStarts += 1;
    if (end !== undefined) opening.lastIndex = end;
  }
  return found;
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (inString) {
      if (character === '\\') index += 1;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === '{') depth += 1;
    else if (character === '}' && --depth === 0) return index + 1;
  }
  return undefined;
}

/** Every value that a valid JSON object gives to one of its own keys. JSON.parse keeps only the last. */
export function valuesOfKey(objectText: string, key: string): unknown[] {
  const values: unknown[] = [];
  const tokens = objectText.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:]|[^\s"{}[\]:,]+/g)!;
  let depth = 0;
  tokens.forEach((token, index) => {
    if (token === '{' || token === '[') depth += 1;
    else if (token === '}' || token === ']') depth -= 1;
    else if (depth === 1 && token === `"${key}"` && tokens[index + 1] === ':') {
      const value = tokens[index + 2]!;
      values.push(value === '{' || value === '[' ? null : JSON.parse(value));
    }
  });
  return values;
}
