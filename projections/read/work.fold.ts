import type { judgingEvents } from '../../events/judging.events';

export type WorkEvent = InstanceType<(typeof judgingEvents)[keyof typeof judgingEvents]['shape']>;

/** Who is calling the judge for which slots. It never affects a rate. */
export interface Work {
  claims: Map<string, { items: string[]; until: string }>;
}

export const initialWork = (): Work => ({ claims: new Map() });

export function evolveWork(work: Work, { claim, items, until }: WorkEvent): void {
  work.claims.set(claim, { items, until });
}
