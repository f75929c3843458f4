import { setTimeout } from 'node:timers/promises';

export async function until(condition: () => unknown) {
  for (const deadline = performance.now() + 100_000; !(await condition()); await setTimeout(20)) {
    if (performance.now() > deadline) throw new Error(`This never held: ${condition}`);
  }
}
