import type { Parser } from '../../events/policy';

/** What one stated verdict says: a number, in range or not; a refusal; or nothing usable. */
export type Reading = number | 'refusal' | 'unusable';

/** The part of parsing that differs between a numeric range and a label map. */
export interface Scale {
  /** The keys under which a JSON object states a verdict. */
  keys: string[];
  highest: number;
  read(value: unknown): Reading;
  /** Finds verdicts that are announced in the middle of prose, such as `GRADE: C`. */
  announced?: RegExp;
}

const DECIMAL = /^[+-]?(?:\d+(?:\.\d+)?|\.\d+)$/;

export const isRefusal = (value: unknown): boolean => typeof value === 'string' && /^\s*refusal\s*$/i.test(value);

const numericScale: Omit<Scale, 'highest'> = {
  keys: ['score'],
  read(value) {
    if (typeof value === 'number') return value + 0;
    if (typeof value !== 'string') return 'unusable';
    if (DECIMAL.test(value.trim())) return Number(value) + 0;
    return isRefusal(value) ? 'refusal' : 'unusable';
  },
};

function labelScale(labels: Record<string, number>): Omit<Scale, 'highest'> {
  const numbers = new Map(Object.entries(labels).map(([label, number]) => [label.trim().toLowerCase(), number]));
  const anyLabel = [...numbers.keys()]
    .sort((a, b) => b.length - a.length)
    .map((label) => label.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .join('|');
  // The label must end its clause, or "GRADE: I am unsure" would be an I.
  const ending = '[*_]{0,3}(?=[ \\t]{0,8}(?:[\\r\\n;!(]|[.,](?!\\w)|$))';
  return {
    keys: ['score', 'label', 'grade', 'verdict'],
    announced: new RegExp(`\\b(?:grade|verdict|label|score|rating)[*_ ]{0,4}:[*_ ]{0,8}(${anyLabel})${ending}`, 'gi'),
    read(value) {
      if (typeof value === 'object' || value === undefined) return 'unusable';
      return numbers.get(String(value).trim().toLowerCase()) ?? (isRefusal(value) ? 'refusal' : 'unusable');
    },
  };
}

export const scaleOf = ({ labels, range }: Parser): Scale => ({
  ...(labels ? labelScale(labels) : numericScale),
  highest: range[1],
});
