import { type GlobalOptions, note, show, withLedger } from '../cli/action';
import { withProgress } from '../cli/progress';
import type { Ledger } from '../ledger/ledger';
import { Simulation } from './simulate';
import { type SimulatedApi, startSimulatedApi } from './simulated-api';

export interface DemoOptions extends GlobalOptions {
  port: number;
  host: string;
  exit?: boolean;
}

export async function runDemo(options: DemoOptions): Promise<void> {
  const api = await startSimulatedApi();
  try {
    await withLedger(options.ledger, { create: true }, async (ledger) => {
      await simulateOnce(ledger, api);
      show(options, await ledger.views('read'), (await import('../cli/read.text')).describeReads);
    });
    if (options.exit) return;
    await (await import('../api/serve')).serve(options);
  } finally {
    await api.close();
  }
}

async function simulateOnce(ledger: Ledger, api: SimulatedApi): Promise<void> {
  if ((await ledger.views('study')).length > 0) return;
  note('Simulating a small study…');
  const { stages } = new Simulation(ledger, api);
  await withProgress('Simulating', async (progress) => {
    for (const [index, [name, run]] of stages.entries()) {
      progress(index, stages.length, name);
      await run();
    }
  });
}
