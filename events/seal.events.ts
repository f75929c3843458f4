import { defineEvent } from './definition';
import { BaseEvent, ListOf, Name, Sha256, Whole } from './fields';

export class StreamHead {
  @Name('The stream.') stream!: string;
  @Whole('How many events it held.', 1) revision!: number;
  @Sha256('The hash of the last of them.') hash!: string;
}

export class SealMade extends BaseEvent {
  declare type: 'seal.made';
  @Sha256('The Merkle root of the manifest.') seal!: string;
  @Whole('Which part of the manifest this is, from 1.', 1) part!: number;
  @Whole('How many parts there are.', 1) parts!: number;
  @ListOf('This part of the manifest, sorted by stream.', StreamHead) heads!: StreamHead[];
}

export const sealEvents = {
  'seal.made': defineEvent(SealMade, 'seal', { key: (event) => [event.part], internal: true }),
};
