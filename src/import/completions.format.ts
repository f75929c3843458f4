import type { Subject } from '../../events/read.events';
import { documentOf } from './json-parts';
import type { Entry, Format, Prepared } from './prepared';
import { faultIn, type SourceFile } from './source-file';

interface Completions {
  manifest?: object | null;
  questions: string[];
  completions: (string | null)[][];
}

export interface SetNaming {
  set: string;
  /** What its items' ids start with, as in the file of their draws. */
  tag: string;
  subject?: Subject;
}

/** A list of questions and, for each, a list of completions. */
export async function prepareCompletions(
  file: SourceFile,
  { set, tag, subject }: SetNaming,
): Promise<Prepared & { itemIds: Set<string> }> {
  const { manifest, questions, completions } = await documentOf<Completions>(file);
  if (
    !Array.isArray(questions) ||
    !Array.isArray(completions) ||
    !completions.every(Array.isArray) ||
    questions.length !== completions.length
  ) {
    throw faultIn(file, '"completions" must hold one list of texts for each of its "questions".');
  }
  const itemIds = new Set<string>();
  const entries = completions.flatMap((texts, position) =>
    texts.map((text, index): Entry => {
      const question = `q${String(position).padStart(3, '0')}`;
      const where = { set, item: `${tag}-${question}-c${index}`, question };
      itemIds.add(where.item);
      if (text === null) return { place: where.item, event: { type: 'generation.failed', ...where, reason: 'empty' } };
      return {
        place: where.item,
        event: { type: 'completion.generated', ...where, prompt: questions[position]!, text },
      };
    }),
  );
  const tranche: Entry = { place: set, event: { type: 'tranche.opened', set, tranche: 1, requested: entries.length } };
  return {
    file,
    format: 'completions',
    reads: [],
    openers: [{ type: 'set.opened', set, subject, settings: manifest ?? undefined }],
    itemIds,
    entries: () => [[tranche, ...entries]],
  };
}

export const completions: Format = (file, { set = file.stem, subject }) =>
  prepareCompletions(file, { set, tag: set, subject });
