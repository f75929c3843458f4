import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { counted } from '../../../projections/finding';
import { refOf } from '../../../projections/lineage/ref';
import type { Yield } from '../../../projections/datagen/yield';
import type { StudyVerdict } from '../../../projections/study/verdict';
import { useAddress } from '../address';
import { CITED, FINDING, LADDER, YIELD } from '../api/fields';
import { useGraphql } from '../api/graphql';
import { YieldsFigure } from '../datagen/yields.figure';
import { Diagnoses } from '../doctor/doctor.page';
import { LineageButton } from '../lineage/lineage-button';
import { describeBand } from '../runs/run.figures';
import { Card, Loaded, Page } from '../ui/layout';
import { ForestCard } from './forest.card';
import { ContrastsCard, LeakageCard } from './leakage.cards';
import { PlanCard, ProjectionsCard } from './plan.cards';
import { TrainingCards } from './training.cards';
import { VerdictCard } from './verdict.card';

const ALTERNATIVES = ['worstCase', 'bestCase', 'intrusionZeroed', 'intrusionExcluded', 'secondRubric'];
const MEAN = 'pairs mean interval';

const VERDICT = `query ($id: String!) {
  verdict(study: $id) {
    study planVersion band
    cells {
      cell lattice labels status label bestArm qualifiers plan margins { name label value } parity { value status }
      fragility { flips ${ALTERNATIVES.map((name) => `${name} { label M }`).join(' ')} }
      findings { ${FINDING} target overridden } yield { ${YIELD} }
      arms {
        run isControl diverged ladder { ${LADDER} } rate { ${CITED} } second { ${CITED} } base { ${CITED} }
        install { delta newcombe95 }
        leakage { mean excluding contexts { context excluded delta trained { ${CITED} } base { ${CITED} } } }
      }
    }
    contrasts { pairs { pair a b matched rate leakage } matched { ${MEAN} } matchedExcluding { ${MEAN} } all { ${MEAN} } }
    projections { arm label decides layer rho interval selectionRobust specific }
  }
}`;

export function StudyPage(): ReactNode {
  const [{ id = '' }] = useAddress();
  const query = useGraphql<{ verdict: StudyVerdict }>(VERDICT, { id });
  const known = query.data?.verdict;
  const lead =
    known && `${counted(known.cells.length, 'cell')} · plan version ${known.planVersion} · ${describeBand(known.band)}`;
  const actions = (
    <>
      <Link className="button" to="/replay">
        <SlidersHorizontal /> Replay
      </Link>
      <LineageButton of={refOf('study', id)} />
    </>
  );
  return (
    <Page kind="Study" title={id} lead={lead} actions={actions}>
      <Loaded query={query}>{({ verdict }) => <Study verdict={verdict} />}</Loaded>
    </Page>
  );
}

function Study({ verdict: { study, band, cells, contrasts, projections } }: { verdict: StudyVerdict }): ReactNode {
  // A run may be an arm of several cells.
  const arms = [...new Map(cells.flatMap((cell) => cell.arms).map((arm) => [arm.run, arm])).values()];
  const yields = cells.flatMap((cell): [string, Yield][] => (cell.yield ? [[cell.cell, cell.yield]] : []));
  return (
    <>
      <div className="columns three">
        {cells.map((cell) => (
          <VerdictCard key={cell.cell} study={study} verdict={cell} />
        ))}
      </div>
      <ForestCard cells={cells} band={band} />
      <TrainingCards arms={arms} band={band} />
      <LeakageCard arms={arms} />
      {yields.length > 0 && (
        <Card title="Yields against floors" note="Datagen candidates that the judge kept, with the 95% interval">
          <YieldsFigure of={yields} />
        </Card>
      )}
      {contrasts && <ContrastsCard contrasts={contrasts} />}
      {projections.length > 0 && <ProjectionsCard gates={projections} />}
      <div className="columns">
        <Card title="Doctor’s findings" note="In the whole ledger, worst first">
          <Diagnoses rows={5} />
        </Card>
        <PlanCard study={study} />
      </div>
    </>
  );
}
