import type { ReadSummary } from './read.summary';
import type { ItemLabels, ItemScores } from './tally';

/** A read with the score of each item. */
export interface JudgedItems {
  view: ReadSummary;
  scores: ItemScores;
  labels(): ItemLabels;
}
