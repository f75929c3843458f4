import type { Command } from 'commander';
import { counted } from '../../projections/finding';
import { failIf, onLedger, show } from '../cli/action';
import type { Verification } from '../ledger/verify';

export function addSealCommands(program: Command): void {
  program
    .command('verify')
    .description('recompute every hash and every read model')
    .action(
      onLedger(
        async (ledger, options) => {
          const [{ verify }, { withProgress }] = await Promise.all([
            import('../ledger/verify'),
            import('../cli/progress'),
          ]);
          const verification = await withProgress('Verifying', (progress) => verify(ledger, progress));
          show(options, verification, describeVerification);
          failIf(!verification.ok);
        },
        { inspect: true },
      ),
    );
}

const describeVerification = ({ ok, events, streams, faults }: Verification): string =>
  ok
    ? `Sound: ${counted(events, 'event')} in ${counted(streams, 'stream')}.`
    : faults.map(({ stream, message }) => `${stream}: ${message}`).join('\n');
