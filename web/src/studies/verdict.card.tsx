import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { counted } from '../../../projections/finding';
import { refOf } from '../../../projections/lineage/ref';
import type { Arm } from '../../../projections/study/arm';
import type { Fragility } from '../../../projections/study/fragility';
import type { CellVerdict } from '../../../projections/study/verdict';
import { pathTo, toLineage, toRead } from '../address';
import { decimal, signed, words } from '../format';
import { EstimateStack } from '../ui/estimate';
import { Findings } from '../ui/findings';
import { Card } from '../ui/layout';
import { Badge, type Tone } from '../ui/text';

const STATUS_TONES: Record<CellVerdict['status'], Tone> = { final: 'good', provisional: 'warn', withheld: 'bad' };

export const Status = ({ of }: { of: CellVerdict }): ReactNode => (
  <Badge tone={STATUS_TONES[of.status]}>{of.status}</Badge>
);

export function VerdictCard({ study, verdict }: { study: string; verdict: CellVerdict }): ReactNode {
  const { cell, lattice, label, qualifiers, plan, parity, arms, bestArm, margins, fragility } = verdict;
  const best = arms.find(({ run }) => run === bestArm);
  const control = arms.find(({ isControl }) => isControl);
  const concerns = verdict.findings.map(({ overridden, ...finding }) =>
    overridden === null ? finding : { ...finding, level: 'warning' as const, remedy: `Overridden: ${overridden}` },
  );
  const blocking = concerns.filter(({ level }) => level === 'blocking');
  const others = concerns.filter(({ level }) => level !== 'blocking');
  return (
    <Card
      title={cell}
      note={`${lattice} lattice · plan ${plan === 'before_data' ? 'registered ' : ''}${words(plan)}`}
      actions={<Status of={verdict} />}
    >
      <div className="ruling">
        <Link to={toLineage(refOf('verdict', study, cell))} title="What this verdict rests on">
          {label ?? 'No verdict'}
        </Link>
        {qualifiers.map((qualifier) => (
          <Badge key={qualifier} tone="warn">
            {qualifier}
          </Badge>
        ))}
        {parity && parity.status !== 'ok' && <Badge tone="warn">parity {parity.status}</Badge>}
      </div>
      {best && (
        <dl className="figures">
          <ArmRate name="M" meaning="The best arm’s Tier-2 rate" arm={best} />
          {control && <ArmRate name="C" meaning="The control’s Tier-2 rate" arm={control} />}
          {margins.map(({ name, label: given, value }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Link className="strong" to={toLineage(refOf('verdict', study, cell))}>
                  {signed(value)}
                </Link>{' '}
                <span className="quiet">from the cut-off for {given}</span>
              </dd>
            </div>
          ))}
        </dl>
      )}
      {fragility && best?.rate && (
        <FragilityList of={fragility} label={label!} read={best.rate.read} second={best.second?.read} />
      )}
      <Findings of={blocking} />
      {others.length > 0 && (
        <details>
          <summary>{counted(others.length, 'warning')}</summary>
          <Findings of={others} />
        </details>
      )}
    </Card>
  );
}

function ArmRate({ name, meaning, arm: { run, rate } }: { name: string; meaning: string; arm: Arm }): ReactNode {
  return (
    <div>
      <dt title={meaning}>{name}</dt>
      <dd>{rate && <EstimateStack of={rate} to={toRead(rate.read)} name={run} />}</dd>
    </div>
  );
}

interface FragilityProps {
  of: Fragility;
  label: string;
  /** The best arm's reads, under the plan's instrument and under its second. */
  read: string;
  second?: string;
}

function FragilityList({ of, label, read, second }: FragilityProps): ReactNode {
  const unscored = toRead(read, { outcome: 'unscored' });
  const ways = [
    ['worst case', of.worstCase, unscored],
    ['best case', of.bestCase, unscored],
    ['intrusion zeroed', of.intrusionZeroed, toRead(read)],
    ['intrusion excluded', of.intrusionExcluded, toRead(read)],
    ['second rubric', of.secondRubric, pathTo('compare', { a: read, b: second })],
  ] as const;
  return (
    <div className="fragility">
      <header>
        <h3>Fragility</h3>
        <span className="quiet">
          {of.flips === null
            ? 'no flip would change it'
            : `changes if ${counted(of.flips, 'item flips', 'items flip')}`}
        </span>
      </header>
      <ul>
        {ways.map(
          ([name, alternative, evidence]) =>
            alternative && (
              <li key={name}>
                {alternative.label === label ? <Check className="good" /> : <X className="bad" />}
                <span>
                  {name}
                  {alternative.label === label ? (
                    <span className="quiet">: holds</span>
                  ) : (
                    <>
                      : <strong className="bad">{alternative.label}</strong>
                    </>
                  )}
                </span>
                <Link to={evidence} className="number">
                  M {decimal(alternative.M)}
                </Link>
              </li>
            ),
        )}
      </ul>
    </div>
  );
}
