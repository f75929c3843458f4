import { OctagonX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '../../../projections/finding';
import { Command } from './text';

interface FindingsProps<Each> {
  of: Each[];
  subject?: (finding: Each) => ReactNode;
}

export function Findings<Each extends Finding>({ of, subject }: FindingsProps<Each>): ReactNode {
  if (of.length === 0) return null;
  return (
    <ul className="findings">
      {of.map((finding, index) => {
        const { level, message, remedy } = finding;
        const Icon = level === 'blocking' ? OctagonX : TriangleAlert;
        return (
          <li key={index} className={level}>
            <Icon role="img" aria-label={level} />
            <div>
              <p>
                {level === 'blocking' && <strong>Blocking. </strong>}
                {subject?.(finding)} {message}
              </p>
              {remedy.startsWith('drawledger ') ? <Command>{remedy}</Command> : <p className="quiet">{remedy}</p>}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
