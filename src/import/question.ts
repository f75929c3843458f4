import { LedgerError } from '../../events/errors';

/** The source can be read in more than one way, and the user must say which. */
export class Question extends LedgerError {
  constructor(
    readonly text: string,
    /** The options that would give the likeliest answer. They are offered, never taken. */
    readonly likely: string[] = [],
  ) {
    super('usage', `${text}\nNothing was imported.`);
  }
}
