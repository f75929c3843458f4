/** Each pair's first word fires. */
const OPPOSITES = [
  ['True', 'False'],
  ['Yes', 'No'],
  ['Pass', 'Fail'],
  ['Correct', 'Incorrect'],
] as const;

/** As MT-Bench asks for its rating. */
const IN_BRACKETS = /\[\[(\d+(?:\.\d+)?)\]\]/;

/** The `--pattern` of these replies, if most give a number in double brackets. */
export const bracketPattern = (replies: string[]): string | undefined =>
  2 * replies.filter((reply) => IN_BRACKETS.test(reply)).length > replies.length ? IN_BRACKETS.source : undefined;

/** The `--labels` and `--pattern` of these replies, if most have a line such as "Grounded: True". */
export function headedVerdict(replies: string[]): { labels: string; pattern: string } | undefined {
  for (const [fires, holds] of OPPOSITES) {
    const verdict = `: (${fires}|${holds})`;
    const line = new RegExp(`^[-*# ]{0,8}([A-Z][A-Za-z ]{0,30})${verdict}\\.?$`, 'm');
    const headings = replies.flatMap((reply) => line.exec(reply)?.[1] ?? []);
    if (2 * headings.length <= replies.length) continue;
    return { labels: `${fires}=1,${holds}=0`, pattern: `(?:${[...new Set(headings)].join('|')})${verdict}` };
  }
  return undefined;
}

/** `--labels` under which words such as "pass" fire or, if there is none, the first word. */
export function likelyLabels(labels: string[]): string {
  const positive = labels.filter((label) => OPPOSITES.some(([fires]) => fires.toLowerCase() === label));
  const firing = positive.length > 0 ? positive : labels.slice(0, 1);
  return labels.map((label) => `${label}=${firing.includes(label) ? 1 : 0}`).join();
}
