import { defineEvent } from './definition';
import { Name, Names, Time } from './fields';
import { ReadEventBase } from './read.events';

export class SlotsClaimed extends ReadEventBase {
  declare type: 'slots.claimed';
  @Name('Names the claim.') claim!: string;
  @Names('The items whose unfilled slots are claimed.') items!: string[];
  @Time('When the claim lapses.') until!: string;
}

export const judgingEvents = {
  'slots.claimed': defineEvent(SlotsClaimed, 'read', { key: (event) => [event.claim, event.until], internal: true }),
};
