import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { RunSummary } from '../../../projections/run/run.summary';
import { toRun } from '../address';
import { decimal, NOTHING, whole } from '../format';
import { NumberCell, Table } from '../ui/layout';
import { ListPage } from '../ui/list-page';
import { Badge } from '../ui/text';

export function RunState({ run: { divergedAt, launches } }: { run: RunSummary }): ReactNode {
  if (divergedAt !== null) return <Badge tone="bad">diverged at step {divergedAt}</Badge>;
  const { ended, exitCode } = launches.at(-1) ?? {};
  if (!ended) return <Badge>no end reported</Badge>;
  return exitCode ? <Badge tone="bad">exited with {exitCode}</Badge> : <Badge tone="good">ended</Badge>;
}

export const RunsPage = (): ReactNode => (
  <ListPage<RunSummary>
    title="Runs"
    lead="A run is one training job, across all its starts and resumes."
    noun="run"
    fields="id lastStep lastLoss divergedAt launches { ended exitCode } checkpoints { step }"
    steps={{
      'Record a Hugging Face Trainer job':
        'drawledger sidecar --url URL --spool DIR --watch OUTPUT_DIR --run RUN -- python train.py',
    }}
  >
    {(runs) => (
      <Table headings={['Run', 'State', '#Last step', '#Last loss', '#Starts', '#Checkpoints']}>
        {runs.map((run) => (
          <tr key={run.id}>
            <th scope="row">
              <Link to={toRun(run.id)}>{run.id}</Link>
            </th>
            <td>
              <RunState run={run} />
            </td>
            <NumberCell to={toRun(run.id)}>{run.lastStep === null ? NOTHING : whole(run.lastStep)}</NumberCell>
            <NumberCell to={toRun(run.id)}>{decimal(run.lastLoss)}</NumberCell>
            <NumberCell to={toRun(run.id)}>{run.launches.length}</NumberCell>
            <NumberCell to={toRun(run.id)}>{run.checkpoints.length}</NumberCell>
          </tr>
        ))}
      </Table>
    )}
  </ListPage>
);
