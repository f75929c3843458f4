import { LedgerError } from '../../events/errors';
import { command } from '../../projections/finding';
import { Question } from './question';

/**
 * One message with every question that a source raises, and the whole command that gives the likeliest answers.
 * `tryWith` reads the source again with some more options, stores nothing, and gives the next question.
 */
export async function withLikelyCommand(
  first: unknown,
  typed: string[],
  tryWith: (options: string[]) => Promise<unknown>,
): Promise<unknown> {
  const answered: Question[] = [];
  let next: unknown = first;
  while (next instanceof Question && next.likely.length > 0 && !answered.some(isSameAs(next))) {
    answered.push(next);
    next = await tryWith(next.likely).catch((error: unknown) => error);
  }
  if (answered.length === 0) return first;
  const words = [...typed, ...answered.flatMap(({ likely }) => likely)];
  return new LedgerError(
    'usage',
    [
      ...answered.map(({ text }) => text),
      `Nothing was imported. These answers look likeliest. Change any that is wrong, and run:\n  ${commandOf(words)}`,
    ].join('\n\n'),
  );
}

const isSameAs = (question: Question) => (other: Question) => other.text === question.text;

/** A connection string may hold a password. */
const printed = (word: string): string => word.replace(/^(--ledger=)?(?!hf:)[a-z+]+:\/\/.*/i, '$1URL');

const commandOf = (words: string[]): string =>
  ['drawledger', ...words.map((word) => command`${printed(word)}`.slice('drawledger '.length))].join(' ');
