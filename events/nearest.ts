import { closest, distance } from 'fastest-levenshtein';

/** Beyond this a name is no typo, and measuring its distance to thousands of others would be slow. */
const LONGEST_NAME = 256;

/** ` Did you mean "x"?` when a known name is close enough to be the one intended, else nothing. */
export function suggestion(given: string, known: readonly string[]): string {
  if (known.length === 0 || given.length > LONGEST_NAME) return '';
  const nearest = known.find((name) => name.toLowerCase() === given.toLowerCase()) ?? closest(given, known);
  const isClose = distance(given.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 2);
  return isClose ? ` Did you mean ${JSON.stringify(nearest)}?` : '';
}
