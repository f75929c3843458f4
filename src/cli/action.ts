import type { Command } from 'commander';
import type { Ledger, OpenOptions } from '../ledger/ledger';
import { printable } from './text';

export interface GlobalOptions {
  ledger: string;
  json?: boolean;
}

type Action = (this: Command) => Promise<void>;

/** A commander action that is given every option, global ones included, and then the command's arguments. */
export const action = <Options, Args extends unknown[]>(
  run: (options: Options & GlobalOptions, ...args: Args) => Promise<void>,
): Action =>
  function () {
    return run(this.optsWithGlobals(), ...(this.processedArgs as Args));
  };

export async function withLedger<T>(
  location: string,
  open: OpenOptions,
  use: (ledger: Ledger) => Promise<T>,
): Promise<T> {
  const { Ledger } = await import('../ledger/ledger');
  const ledger = await Ledger.open(location, open);
  try {
    return await use(ledger);
  } finally {
    await ledger.close();
  }
}

/** The same as `action`, with the ledger open for as long as it runs. */
export const onLedger = <Options, Args extends unknown[]>(
  run: (ledger: Ledger, options: Options & GlobalOptions, ...args: Args) => Promise<void>,
  open: OpenOptions = {},
): Action =>
  action((options: Options & GlobalOptions, ...args: Args) =>
    withLedger(options.ledger, open, (ledger) => run(ledger, options, ...args)),
  );

/** Prints a command's result, as JSON or for a person. */
export function show<Result>({ json }: GlobalOptions, result: Result, describe: (result: Result) => string): void {
  process.stdout.write(`${json ? JSON.stringify(result) : printable(describe(result))}\n`);
}

/** Says something that is not the result. */
export function note(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

/** Input was refused or a check failed. */
export function failIf(condition: boolean): void {
  if (condition) process.exitCode = 1;
}
