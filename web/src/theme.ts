const KEY = 'drawledger.theme';
const { dataset } = document.documentElement;

/** The system's choice holds until the user makes one. */
export function startTheme(): void {
  dataset.theme = localStorage.getItem(KEY) ?? 'system';
}

export function switchTheme(): void {
  const isDark =
    dataset.theme === 'system' ? matchMedia('(prefers-color-scheme: dark)').matches : dataset.theme === 'dark';
  localStorage.setItem(KEY, (dataset.theme = isDark ? 'light' : 'dark'));
}
