/**
 * @typedef {object} Row
 * @property {string} work What was done.
 * @property {number} ours Drawledger's figure.
 * @property {string} unit Of both figures, such as `draws/s`, `ms` or `MB`.
 * @property {string} [peer] What it is set beside.
 * @property {number} [theirs] The peer's figure.
 * @property {number} [atLeast] The target: for ours ÷ theirs or, with no peer, for ours.
 * @property {number} [atMost] The same, where less is better.
 */

/** @param {Row} row */
function judged(row) {
  const { work, ours, peer, theirs, atLeast, atMost } = row;
  const ratio = peer === undefined ? undefined : ours / theirs;
  const figure = ratio ?? ours;
  if (!Number.isFinite(figure)) throw new Error(`"${work}" has no figure.`);
  const hasTarget = atLeast !== undefined || atMost !== undefined;
  return {
    ...row,
    ratio,
    met: hasTarget ? figure >= (atLeast ?? -Infinity) && figure <= (atMost ?? Infinity) : undefined,
  };
}

const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format;
const brief = new Intl.NumberFormat('en', { notation: 'compact' }).format;

// Fixed widths, so that each row is printed as it is measured. The whole is a Markdown table.
const WIDTHS = [62, 20, 44, 7, 10, 3];
const cells = (texts) => `| ${texts.map((text, index) => (text ?? '').padEnd(WIDTHS[index])).join(' | ')} |`;

const HEADING = [
  cells(['Work', 'Drawledger', 'Peer', 'Ratio', 'Target', 'Met']),
  cells(WIDTHS.map((width) => '-'.repeat(width))),
].join('\n');

function lineOf({ work, ours, unit, peer, theirs, ratio, atLeast, atMost, met }) {
  const target = `${atLeast === undefined ? '≤' : '≥'} ${rounded(atLeast ?? atMost)}${peer ? '×' : ` ${unit}`}`;
  return cells([
    work,
    `${rounded(ours)} ${unit}`,
    peer && `${rounded(theirs)} (${peer})`,
    peer && `${rounded(ratio)}×`,
    ...(met === undefined ? ['', ''] : [target, met ? 'yes' : 'NO']),
  ]);
}

module.exports = { HEADING, brief, judged, lineOf };
