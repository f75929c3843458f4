import '@fontsource-variable/inter/wght.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { HashRouter } from 'react-router';
import { queries } from './api/graphql';
import { startSession } from './api/session';
import { App } from './app';
import './styles/index.css';
import { startTheme } from './theme';

startSession();
startTheme();

createRoot(document.getElementById('root')!).render(
  <QueryClientProvider client={queries}>
    {/* Without transitions, an input whose value lives in the address keeps up with typing. */}
    <HashRouter useTransitions={false}>
      <App />
    </HashRouter>
  </QueryClientProvider>,
);
