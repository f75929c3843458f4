import { DEFAULT_POLICY, type Policy } from '../../events/policy';
import type { AttemptEvent } from '../../events/read.events';
import { changedPolicy } from '../../projections/read/replay';
import { scaleOf } from '../../projections/scoring/scale';
import { scorerFor } from '../../projections/scoring/scorer';
import type { Evidence } from './draw-rows';
import { givesScale, type ImportOptions } from './options';
import type { PlannedRead } from './prepared';
import { Question } from './question';
import type { SourceFile } from './source-file';
import { bracketPattern, headedVerdict, likelyLabels } from './verdict-form';

/** How tools write that there is no score. None is offered to the user as a label. */
const NO_SCORE = /error|refus|^(?:-?inf(?:inity)?|nan|n\/?a|null|none|-+|#.*)$/i;
const MOST_LABELS = 30;
const REPLIES_SAMPLED = 200;
const SMALL_SCALES = [
  [1, '0-1', '0.5'],
  [5, '1-5', '3'],
  [10, '1-10', '5'],
] as const;

interface Doubt {
  text: string;
  likely?: string[];
}

const isBoolean = (label: string): boolean => label === 'true' || label === 'false';

/** Looks at a source's scores, to tell whether they are on the scale that they would be read on. */
export class ScaleSurvey {
  private readonly policy: Policy;
  private readonly isGiven: boolean;
  private readonly hasThreshold: boolean;
  private readonly labels = new Set<string>();
  private readonly sample: { text: string; label: unknown }[] = [];
  private readonly unlabelled: string[] = [];
  private readonly seen = { inRange: 0, above: 0, replies: 0, lowest: Infinity, highest: -Infinity };

  constructor(options: ImportOptions) {
    this.policy = options.policy
      ? changedPolicy(options.read ?? 'to import', DEFAULT_POLICY, options.policy)
      : DEFAULT_POLICY;
    this.isGiven = givesScale(options);
    this.hasThreshold = options.policy?.overrides.threshold !== undefined;
  }

  see(evidence: Evidence, label: unknown): void {
    const { seen, labels, sample, unlabelled } = this;
    const isReply = evidence.type === 'judge.replied';
    if (isReply && label != null && sample.length < REPLIES_SAMPLED) sample.push({ text: evidence.text, label });
    if (isReply && label === undefined && unlabelled.length < REPLIES_SAMPLED) unlabelled.push(evidence.text);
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
    const labels = [...this.labels];
    if (this.seen.inRange + this.seen.above === 0 && labels.length > 0 && labels.every(isBoolean)) {
      return { policy: { labels: { true: 1, false: 0 } } };
    }
    const doubt = this.isGiven ? this.doubtOfPattern() : this.doubtOfScale();
    return doubt ? { scaleQuestion: new Question(`${source}: ${doubt.text}`, doubt.likely) } : {};
  }

  /** As where the column holds a judge's reasoning, or the text that was judged. */
  repliesLackScores(): boolean {
    const stated = this.repliesBesideScores();
    return 2 * stated.filter((text) => !this.statesVerdict(text)).length > stated.length;
  }

  private doubtOfScale(): Doubt | undefined {
    const { inRange, above, replies, lowest, highest } = this.seen;
    if (above > inRange) {
      return { text: 'most scores are above 100.\nGive the scale with --scale LOW-HIGH and --threshold N.' };
    }
    if (inRange > 0) {
      const [, scale, threshold] = SMALL_SCALES.find(([top]) => highest <= top) ?? [];
      if (!scale) return undefined;
      const pattern = this.policy.pattern
        ? undefined
        : bracketPattern([...this.repliesBesideScores(), ...this.unlabelled]);
      return {
        text:
          `the scores run from ${lowest} to ${highest}, so the scale may not be 0 to 100.\n` +
          `Give the scale and the score above which an item fires, such as --scale ${scale} --threshold ${threshold} (or --scale 0-100).` +
          (pattern ? '\nMost replies rate as [[N]], and --pattern takes that form alone.' : ''),
        likely: [
          ...['--scale', scale],
          ...(this.hasThreshold ? [] : ['--threshold', threshold!]),
          ...(pattern ? ['--pattern', pattern] : []),
        ],
      };
    }
    const labels = [...this.labels];
    if (labels.length > 0 && labels.every((label) => /^\d/.test(label))) {
      return {
        text: `the scores are not plain numbers: ${labels.join(', ')}.\nSave them as numbers, or give each its number with --labels.`,
      };
    }
    if (labels.length > 0) {
      return {
        text: `the scores are words: ${labels.join(', ')}.\nWith --labels, give 1 to those that fire and 0 to the rest. Any other word is a drop.`,
        likely: labels.some((label) => label.includes(',')) ? undefined : ['--labels', likelyLabels(labels)],
      };
    }
    if (replies === 0) return undefined;
    const form = headedVerdict(this.unlabelled);
    return {
      text: 'no reply states a score from 0 to 100.\nSay how a verdict looks with --labels and --pattern, or insist with --scale 0-100.',
      likely: form && ['--labels', form.labels, '--pattern', form.pattern],
    };
  }

  /** Labels without the pattern that they need would open a read in which every draw is a drop. */
  private doubtOfPattern(): Doubt | undefined {
    const { policy, unlabelled } = this;
    if (!policy.labels || policy.pattern || unlabelled.some((text) => this.statesVerdict(text))) return undefined;
    const form = headedVerdict(unlabelled);
    return (
      form && {
        text: 'no reply states a label in a default form.\nSay how a verdict looks with --pattern.',
        likely: ['--pattern', form.pattern],
      }
    );
  }

  /** Leaving out those beside a sentinel. */
  private repliesBesideScores(): string[] {
    const scale = scaleOf(this.policy);
    return this.sample
      .filter(({ label }) => (scale.read(label) as number) >= this.policy.range[0])
      .map(({ text }) => text);
  }

  private statesVerdict(text: string): boolean {
    return scorerFor(this.policy).verdictsIn(text).length > 0;
  }
}
