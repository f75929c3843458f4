/** Advice, whose wording may change between versions while every figure stays. */
const PROSE = new Set(['message', 'remedy']);

/** Logarithms and roots may differ in their last bits from one machine to the next. */
const TOLERANCE = 1e-12;

/** A result as a bundle states it. */
export const claimOf = (result: object): object =>
  JSON.parse(JSON.stringify(result, (name, value: unknown) => (PROSE.has(name) ? undefined : value))) as object;

const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** Every place at which what a bundle claims is not what its events give. */
export function differences(claimed: unknown, computed: unknown, path: string[] = []): string[] {
  if (isContainer(claimed) && isContainer(computed)) {
    const names = Object.keys({ ...computed, ...claimed });
    return names.flatMap((name) => differences(claimed[name], computed[name], [...path, name]));
  }
  const areNumbers = typeof claimed === 'number' && typeof computed === 'number';
  if (areNumbers ? Math.abs(claimed - computed) <= TOLERANCE : claimed === computed) return [];
  const shown = (value: unknown): string => JSON.stringify(value)?.slice(0, 80) ?? 'nothing';
  return [`It claims ${shown(claimed)} for ${path.join('.')}, but its events give ${shown(computed)}.`];
}
