import type { Command } from 'commander';
import type { StreamKind } from '../../events/streams';
import type { Listing, View } from '../ledger/read-models';
import { type GlobalOptions, onLedger, show } from './action';
import { wholeNumber } from './arguments';

/** A command that lists the streams of one kind. */
export function addListCommand<Kind extends StreamKind>(
  program: Command,
  name: string,
  kind: Kind,
  describe: (views: View<Kind>[]) => string,
): void {
  program
    .command(name)
    .description(`list the ${name}`)
    .argument('[search]', 'part of an id')
    .option('--limit <rows>', 'list no more than this', wholeNumber(1))
    .option('--after <id>', 'start after this id')
    .action(
      onLedger(async (ledger, options: Listing & GlobalOptions, search?: string) => {
        const views = await ledger.views(kind, { search, limit: options.limit, after: options.after });
        show(options, { [name]: views }, () => (views.length > 0 ? describe(views) : `No ${name}.`));
      }),
    );
}
