import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/scratch';
import { servedLedger, sidecar, writeFiles } from '../support/sidecar';

// From anthonyrathe/fixed-whisperv2-flemish on the Hugging Face Hub (Apache-2.0).
const STATE = join(__dirname, '../../../shared/data/trainer/resumed.trainer_state.json');

it("reads a published Whisper fine-tune's state", async () => {
  const server = await servedLedger();
  const output = writeFiles(scratchFolder(), { 'trainer_state.json': readFileSync(STATE) });

  const { status } = await sidecar(server.url, scratchFolder(), ['--watch', output, '--run', 'whisper']);

  const run = await server.run('whisper');
  const losses = run.curve.map(({ metrics }) => metrics.loss as number);
  expect(status).toBe(0);
  expect(run).toMatchObject({ lastStep: 15_000, superseded: 0, diverged: false });
  expect(losses).toHaveLength(150);
  expect(losses.reduce((sum, loss) => sum + loss) / 150).toBeCloseTo(0.082302, 6);
  expect(run.launches).toMatchObject([{ metrics: { best_metric: 9.615871912312803 } }]);
});
