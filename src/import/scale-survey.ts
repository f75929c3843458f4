import { DEFAULT_POLICY, type Policy } from '../../events/policy';
import type { AttemptEvent } from '../../events/read.events';
import { changedPolicy } from '../../projections/read/replay';
import { scaleOf } from '../../projections/scoring/scale';
import { scorerFor } from '../../projections/scoring/scorer';
import type { Evidence } from './draw-rows';
import { givesScale } from './opening';
import type { ImportOptions } from './options';
import type { PlannedRead } from './prepared';
import type { SourceFile } from './source-file';

/** How tools write that there is no score. None is offered to the user as a label. */
const NO_SCORE = /error|refus|^(?:-?inf(?:inity)?|nan|n\/?a|null|none|-+|#.*)$/i;
const MOST_LABELS = 30;
const REPLIES_SAMPLED = 200;

/** Looks at a source's scores, to tell whether they are on the scale that they would be read on. */
export class ScaleSurvey {
  private readonly policy: Policy;
  private readonly isGiven: boolean;
  private readonly labels = new Set<string>();
  private readonly sample: { text: string; label: unknown }[] = [];
  private readonly seen = { inRange: 0, above: 0, replies: 0, lowest: Infinity, highest: -Infinity };

  constructor(options: ImportOptions) {
    this.policy = options.policy
      ? changedPolicy(options.read ?? 'to import', DEFAULT_POLICY, options.policy)
      : DEFAULT_POLICY;
    this.isGiven = givesScale(options);
  }

  see(evidence: Evidence, label: unknown): void {
    const { seen, labels, sample } = this;
    const isReply = evidence.type === 'judge.replied';
    if (isReply && label != null && sample.length < REPLIES_SAMPLED) sample.push({ text: evidence.text, label });
    if (this.isGiven || (label === undefined && seen.highest > 10)) return;
    if (isReply) seen.replies += 1;
    const score = label === undefined ? scorerFor(this.policy).score(evidence as AttemptEvent) : label;
    if (typeof score === 'number') {
      if (score > 100) seen.above += 1;
      if (score < 0 || score > 100) return;
      seen.inRange += 1;
      seen.lowest = Math.min(seen.lowest, score);
      seen.highest = Math.max(seen.highest, score);
    } else if (
      label != null &&
      typeof label !== 'object' &&
      labels.size < MOST_LABELS &&
      !NO_SCORE.test(String(label))
    ) {
      labels.add(String(label).toLowerCase().slice(0, 40));
    }
  }

  conclude({ source }: SourceFile): Pick<PlannedRead, 'policy' | 'scaleQuestion'> {
    const { inRange, above, replies, lowest, highest } = this.seen;
    const labels = [...this.labels];
    const asking = (finding: string, request: string): { scaleQuestion: string } => ({
      scaleQuestion: `${source}: ${finding}\n${request}`,
    });
    if (above > inRange)
      return asking('most scores are above 100.', 'Give the scale with --scale LOW-HIGH and --threshold N.');
    if (inRange > 0) {
      if (highest > 10) return {};
      const likely = highest <= 1 ? '0-1 --threshold 0.5' : highest <= 5 ? '1-5 --threshold 3' : '1-10 --threshold 5';
      return asking(
        `the scores run from ${lowest} to ${highest}, so the scale may not be 0 to 100.`,
        `Give the scale and the score above which an item fires, such as --scale ${likely} (or --scale 0-100).`,
      );
    }
    if (labels.length > 0) {
      if (labels.every((label) => label === 'true' || label === 'false'))
        return { policy: { labels: { true: 1, false: 0 } } };
      const map = labels.map((label, index) => `${label}=${index === 0 ? 1 : 0}`).join(',');
      return asking(
        'the scores are words, not numbers.',
        `Give 1 to those that fire and 0 to the rest, such as --labels '${map.replaceAll("'", "'\\''")}'. Any other word is a drop.`,
      );
    }
    if (replies === 0) return {};
    return asking(
      'no reply states a score from 0 to 100.',
      "Say how a verdict looks, such as --labels True=1,False=0 --pattern 'Verdict: (True|False)', or insist with --scale 0-100.",
    );
  }

  /** As where the column holds a judge's reasoning, or the text that was judged. */
  repliesLackScores(): boolean {
    const [scale, scorer] = [scaleOf(this.policy), scorerFor(this.policy)];
    const stated = this.sample.filter(({ label }) => (scale.read(label) as number) >= this.policy.range[0]);
    return 2 * stated.filter(({ text }) => scorer.verdictsIn(text).length === 0).length > stated.length;
  }
}
