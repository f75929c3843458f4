import type { OverrideRecorded } from '../../events/study.events';
import type { Finding } from '../finding';

/** A finding, with the cell, run or read that it is about. */
export interface Concern extends Finding {
  target: string;
  /** The reason with which an override set it aside. */
  overridden: string | null;
}

export const about = (target: string, finding: Finding): Concern => ({ ...finding, target, overridden: null });

/** With these there is no rate to rule on, so no override can help. */
export const BEYOND_OVERRIDE: string[] = ['read_missing', 'read_ambiguous', 'read_unscored', 'no_arm'];

export function applyOverrides(concerns: Concern[], overrides: OverrideRecorded[], cell: string): Concern[] {
  return concerns.map((concern) => {
    const override = overrides.findLast(
      ({ rule, target }) => rule === concern.code && [concern.target, cell].includes(target),
    );
    return override && !BEYOND_OVERRIDE.includes(concern.code) ? { ...concern, overridden: override.reason } : concern;
  });
}

export const blocks = ({ level, overridden }: Concern): boolean => level === 'blocking' && overridden === null;
