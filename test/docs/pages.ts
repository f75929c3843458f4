import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';

export const ROOT = join(__dirname, '../..');
export const fileText = (path: string) => readFileSync(join(ROOT, path), 'utf8');

export interface Block {
  heading: string;
  language: string;
  text: string;
}

function readPage(path: string) {
  const tokens = new MarkdownIt().parse(fileText(path), {});
  const [headings, blocks, rows]: [string[], Block[], { heading: string; cells: string[] }[]] = [[], [], []];
  tokens.forEach(({ type, info, content }, index) => {
    const heading = headings.at(-1)!;
    if (type === 'heading_open') headings.push(tokens[index + 1]!.content);
    if (type === 'fence') blocks.push({ heading, language: info, text: content });
    if (type === 'tr_open') rows.push({ heading, cells: [] });
    if (type === 'td_open') rows.at(-1)!.cells.push(tokens[index + 1]!.content);
  });
  const inline = tokens.flatMap(({ children }) => children ?? []);
  return {
    path,
    headings,
    links: inline.flatMap((token) => (token.attrGet('href') ?? token.attrGet('src') ?? []) as string | string[]),
    code: inline.filter(({ type }) => type === 'code_inline').map(({ content }) => content),
    blocks: (language: string, under?: string[]) =>
      blocks.filter((block) => block.language === language && (!under || under.includes(block.heading))),
    /** The cells of each table row under a heading, as written. */
    rows: (under: string) => rows.filter((row) => row.heading === under && row.cells[0]).map(({ cells }) => cells),
  };
}

const manual = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
export const PAGES = ['README.md', 'CONTRIBUTING.md', ...manual.map((name) => `docs/${name}`)].map(readPage);
export const page = (path: string) => PAGES.find((each) => each.path === path)!;

export const codeIn = (cell: string) => [...cell.matchAll(/`([^`]+)`/g)].map((match) => match[1]!);

export const shellLines = ({ text }: Block) => text.replaceAll('\\\n', ' ').trimEnd().split('\n');

/** Each command of a `console` block, with the output shown under it. */
export const exchanges = ({ text }: Block) =>
  text
    .split(/^\$ /m)
    .slice(1)
    .map((part) => ({ command: part.slice(0, part.indexOf('\n')), output: part.slice(part.indexOf('\n') + 1) }));

/** The files that the pages show in full: YAML that starts with its name, and the output of `cat`. */
export const SHOWN_FILES: Record<string, string> = Object.fromEntries(
  PAGES.flatMap(({ blocks }) => [
    ...blocks('yaml').map(({ text }) => [/^# (\S+)\n/.exec(text)?.[1], text]),
    ...blocks('console')
      .flatMap(exchanges)
      .map(({ command, output }) => [/^cat (\S+)$/.exec(command)?.[1], output]),
  ]).filter(([name]) => name),
);
