import { defineEvent } from './definition';
import { Flag, MaskedText, Name, Names, Optional, Reals, Time, Whole } from './fields';
import { ReadEventBase } from './read.events';

export class SlotsClaimed extends ReadEventBase {
  declare type: 'slots.claimed';
  @Name('Names the claim. A later event with the same name renews it.') claim!: string;
  @Names('The items whose unfilled slots are claimed.') items!: string[];
  @Time('When the claim lapses.') until!: string;
}

export class SlotsReleased extends ReadEventBase {
  declare type: 'slots.released';
  @Name('The claim that ends.') claim!: string;
  @Optional @Flag('Its holder fell silent, so calls may have been made that are not on record.') lapsed?: boolean;
}

class BatchEventBase extends ReadEventBase {
  @Name("The ledger's name for the batch. The id of each request starts with it.") batch!: string;
}

export class BatchIntended extends BatchEventBase {
  declare type: 'batch.intended';
  @Names('The item of each request, in order.') items!: string[];
  @Reals('The draw of each request, in the same order.') draws!: number[];
  @Whole('The token budget of every request.', 1) maxTokens!: number;
  @Time('When it was about to be submitted.') at!: string;
}

export class BatchSubmitted extends BatchEventBase {
  declare type: 'batch.submitted';
  @Name("The provider's id for the batch.") providerId!: string;
}

export class BatchClosed extends BatchEventBase {
  declare type: 'batch.closed';
  @Optional @MaskedText('Why it has no results. Absent when they are all on record.') failure?: string;
}

const internal = true;

export const judgingEvents = {
  'slots.claimed': defineEvent(SlotsClaimed, 'read', { key: (event) => [event.claim, event.until], internal }),
  'slots.released': defineEvent(SlotsReleased, 'read', { internal }),
  'batch.intended': defineEvent(BatchIntended, 'read', { key: (event) => [event.batch], internal }),
  'batch.submitted': defineEvent(BatchSubmitted, 'read', { key: (event) => [event.batch], internal }),
  'batch.closed': defineEvent(BatchClosed, 'read', { internal }),
};
