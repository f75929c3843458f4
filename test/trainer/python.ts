import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const PYTHON = join(
  process.env.DRAWLEDGER_TRAINER_ENV ?? join(homedir(), '.cache/drawledger-trainer'),
  'bin/python',
);

if (!existsSync(PYTHON)) throw new Error(`There is no ${PYTHON}. Run test/trainer/setup.sh first.`);
