/** Seeded and quick by default. DRAWLEDGER_FUZZ multiplies the runs, and DRAWLEDGER_SEED chooses others. */
export const SEED = Number(process.env.DRAWLEDGER_SEED ?? 1);
const EFFORT = Number(process.env.DRAWLEDGER_FUZZ ?? 1);

jest.setTimeout(120_000 * EFFORT);

/** Parameters for fast-check. */
export const fuzzRuns = (quickRuns: number) => ({ seed: SEED, numRuns: quickRuns * EFFORT });

export const seeds = (quickRuns: number) => Array.from({ length: quickRuns * EFFORT }, (_, index) => SEED + index);
