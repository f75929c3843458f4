import { Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { toLineage } from '../address';

export const LineageButton = ({ of }: { of: string }): ReactNode => (
  <Link className="button" to={toLineage(of)}>
    <Waypoints /> Lineage
  </Link>
);
