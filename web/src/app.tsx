import type { ReactNode } from 'react';
import { Navigate, Route, Routes } from 'react-router';
import { useSession } from './api/session';
import { ComparePage } from './compare/compare.page';
import { ReadPage } from './reads/read.page';
import { ReadsPage } from './reads/reads.page';
import { ReplayPage } from './replay/replay.page';
import { SetPage } from './sets/set.page';
import { SetsPage } from './sets/sets.page';
import { Shell } from './shell';
import { SignIn } from './sign-in';
import { Page } from './ui/layout';

export function App(): ReactNode {
  const { token, refused } = useSession();
  if (token === null) return <SignIn refused={refused} />;
  return (
    <Routes>
      <Route element={<Shell key={token} />}>
        <Route index element={<Navigate to="/reads" replace />} />
        <Route path="reads" element={<ReadsPage />} />
        <Route path="read" element={<ReadPage />} />
        <Route path="sets" element={<SetsPage />} />
        <Route path="set" element={<SetPage />} />
        <Route path="replay" element={<ReplayPage />} />
        <Route path="compare" element={<ComparePage />} />
        <Route path="*" element={<Page title="No such view" lead="Choose one from the menu." />} />
      </Route>
    </Routes>
  );
}
