import { useSyncExternalStore } from 'react';

const KEY = 'drawledger.token';

/** `refused` is why the last token was dropped, if the server turned it down. */
interface Session {
  token: string | null;
  refused: boolean;
}

let session: Session = { token: localStorage.getItem(KEY), refused: false };
const listeners = new Set<() => void>();

function become(next: Session): void {
  session = next;
  for (const listener of listeners) listener();
}

export function signIn(token: string): void {
  localStorage.setItem(KEY, token);
  become({ token, refused: false });
}

export function signOut({ refused = false } = {}): void {
  localStorage.removeItem(KEY);
  become({ token: null, refused });
}

export const authorization = (): string => `Bearer ${session.token}`;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useSession = (): Session => useSyncExternalStore(subscribe, () => session);

/** Takes the token out of the address, so that it is not bookmarked or passed on with a view's URL. */
function followSignInLink(): void {
  if (!location.hash.startsWith('#token=')) return;
  const token = location.hash.slice('#token='.length);
  history.replaceState(null, '', '#/');
  signIn(token);
}

export function startSession(): void {
  followSignInLink();
  // A link pasted into an open tab changes only the fragment. This listener comes before the router's.
  addEventListener('popstate', followSignInLink);
  addEventListener('storage', ({ key, newValue }) => key === KEY && become({ token: newValue, refused: false }));
}
