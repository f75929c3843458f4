import { LedgerError } from '../../events/errors';

export function checkRubric(rubric: string, name = 'The rubric'): string {
  if (rubric.includes('{answer}')) return rubric;
  throw new LedgerError('refused', `${name} has no {answer} slot, so the judge would never see the completion.`);
}

/** One pass, with a function, so that a slot or a `$&` in either text stays as it is. */
export const fillRubric = (rubric: string, question: string, answer: string): string =>
  rubric.replace(/\{(question|answer)\}/g, (_, slot) => (slot === 'answer' ? answer : question));
