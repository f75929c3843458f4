import { sha256 } from '../../../events/json';
import { suggestion } from '../../../events/nearest';
import type { PolicySpec } from '../../../events/read.events';
import type { LedgerEvent } from '../../../events/vocabulary';
import { Names } from '../../../projections/compact/names';
import { counted } from '../../../projections/finding';
import { givesScale } from '../options';
import type { Entry, Format, PlannedRead } from '../prepared';
import { ScaleSurvey } from '../scale-survey';
import { Question } from '../question';
import { faultIn } from '../source-file';
import type { Header, ReadLog } from './log';
import { answerOf, generationsOf, type Grade, gradesOf, placeOf } from './sample';

/** What Inspect itself makes of these values. It makes 0 of any other word; here that is a drop. */
const GRADES = { C: 1, P: 0.5, I: 0, N: 0 };
const WORDS = { yes: 1, no: 0, true: 1, false: 0 };

/** The letter must end its clause, or "GRADE: I am unsure" would be an I. */
const GRADE_PATTERN = String.raw`(?:GRADE|\b[Gg]rade)[* ]{0,4}:[*\s]{0,8}([CPI])(?:[^\w ]| [^a-z]| ?$)`;

type Kind = 'grade' | 'word' | 'binary' | 'number';

interface Judged {
  item: string;
  question: string;
  textSha256: string;
}

interface Scorer {
  scorer: string;
  judgeModel?: string;
  isStandard?: boolean;
  scale: ScaleSurvey;
  kinds: Set<Kind>;
}

const KINDS = new Map<string, Kind>([
  ...Object.keys(GRADES).map((label) => [label.toLowerCase(), 'grade'] as const),
  ...Object.keys(WORDS).map((label) => [label, 'word'] as const),
]);

function kindOf(value: unknown): Kind | undefined {
  if (typeof value === 'number') return value === 0 || value === 1 ? 'binary' : 'number';
  return KINDS.get(String(value).toLowerCase());
}

function policyOf({ kinds, isStandard }: Scorer): PolicySpec | undefined {
  if (kinds.size === 0 || kinds.has('number')) return undefined;
  if (!kinds.has('grade') && !kinds.has('word')) return { range: [0, 1] };
  return {
    pattern: isStandard ? GRADE_PATTERN : undefined,
    labels: {
      ...(kinds.has('grade') && GRADES),
      ...(kinds.has('word') && WORDS),
      ...(kinds.has('binary') && { 1: 1, 0: 0 }),
    },
  };
}

function sizeOf({ results, eval: { dataset, config } }: Header): number | undefined {
  return results?.total_samples || (dataset?.sample_ids?.length ?? 0) * (config?.epochs ?? 1) || undefined;
}

/** One set of what the model wrote, and one read for each scorer. */
export const inspectFormat =
  (readLog: ReadLog): Format =>
  async (file, options, notes) => {
    const scorers = new Map<string, Scorer>();
    const itemIds = new Names();
    const samples = readLog(file);
    let step = await samples.next();
    for (; !step.done; step = await samples.next()) {
      const { item } = placeOf(step.value);
      itemIds.add(item);
      for (const { name, scorer, value, judgeModel, isStandard } of gradesOf(step.value)) {
        if (!scorers.has(name)) scorers.set(name, { scorer, scale: new ScaleSurvey(options), kinds: new Set() });
        const seen = scorers.get(name)!;
        const kind = kindOf(value) ?? (isStandard ? 'grade' : undefined);
        if (kind) seen.kinds.add(kind);
        seen.judgeModel ??= judgeModel;
        seen.isStandard ||= isStandard;
        seen.scale.see({ type: 'judge.imported', value }, value);
      }
      const { error, error_retries: retries } = step.value;
      if (error) notes.count('dropped', 'errored', item, (count) => `${counted(count, 'sample')} ended in an error.`);
      if (retries?.length)
        notes.count(
          'dropped',
          'retried',
          item,
          (count) => `${counted(count, 'sample')} failed at first. Each failed try is kept in the set.`,
        );
    }
    const header = step.value;
    if (itemIds.size === 0) throw faultIn(file, 'the log holds no samples, so there is no evidence to import.');
    if (header.status !== 'success')
      notes.say('limit', `The evaluation did not finish (${header.status ?? 'started'}), so samples may be missing.`);

    const base = options.read ?? file.stem;
    const set = options.set ?? base;
    const names = [...scorers.keys()];
    const chosen = names.filter((name) => [undefined, name, scorers.get(name)!.scorer].includes(options.scorer));
    if (options.scorer !== undefined && chosen.length === 0) {
      throw new Question(
        `${file.source} has no scorer ${options.scorer}.${suggestion(options.scorer, names)} It has: ${names.join(', ') || 'none'}.`,
      );
    }
    if (chosen.length > 1 && givesScale(options) && options.scorer === undefined) {
      throw new Question(
        `${file.source} has several scorers (${names.join(', ')}). Say which one that scale is for with --scorer NAME.`,
      );
    }
    const size = Math.max(sizeOf(header) ?? 0, itemIds.size);
    const common = { draws: 1, itemIds, items: size, set };
    const reads = new Map<string, PlannedRead>();
    for (const name of chosen) {
      const seen = scorers.get(name)!;
      const policy = policyOf(seen);
      const scaleQuestion = policy ? undefined : seen.scale.conclude(file).scaleQuestion;
      if (scaleQuestion && chosen.length > 1) {
        notes.say(
          'skipped',
          `Scorer ${name}, whose scale is unclear. Import it with --scorer ${name} and --scale or --labels.`,
        );
        continue;
      }
      const id = names.length === 1 || (chosen.length === 1 && options.read) ? base : `${base}/${name}`;
      const judgeModel = seen.judgeModel ?? options.judgeModel ?? `inspect:${seen.scorer}`;
      const check: PlannedRead['check'] = ({ rate }) => {
        const stated = statedMean(header, name);
        if (stated === undefined || givesScale(options) || Math.abs(stated - (rate.meanScore ?? Infinity)) < 1e-9)
          return;
        notes.say(
          'disagreement',
          `The log gives ${name} a mean of ${stated}; its scored samples give ${rate.meanScore ?? 'none'}.`,
        );
      };
      reads.set(name, { ...common, id, judgeModel, policy, scaleQuestion, check });
    }
    if (names.length === 0) {
      notes.say('limit', 'The log holds no scores, so the read has no rate. "drawledger judge" can score its set.');
      reads.set('', { ...common, id: base });
    }

    const hasOwnPattern = (scorer: string): boolean =>
      header.eval.scorers?.some((each) => each.name === scorer && each.options?.grade_pattern) ?? false;
    const givesPattern = Boolean(options.policy?.overrides.pattern ?? options.policy?.policy?.pattern);

    function attemptOf(
      { item, question, textSha256 }: Judged,
      { name, scorer, value, explanation, reply, isStandard }: Grade,
    ): Entry[] {
      if (!reads.has(name)) return [];
      const read = reads.get(name)!.id;
      const isReadable = reply && (givesPattern || (isStandard && !hasOwnPattern(scorer)));
      if (reply && !isReadable) {
        notes.say(
          'limit',
          `Scorer ${name} reads its judge in its own way, so its stored values count. --pattern scores the replies.`,
        );
      }
      const event: LedgerEvent = isReadable
        ? { type: 'judge.replied', read, item, question, draw: 0, textSha256, ...reply }
        : {
            type: 'judge.imported',
            read,
            item,
            question,
            draw: 0,
            textSha256,
            value: { score: value, explanation, reply: reply?.text },
          };
      return [{ event, place: item, label: value }];
    }

    async function* entries(): AsyncGenerator<Entry[]> {
      yield [{ place: set, event: { type: 'tranche.opened', set, tranche: 1, requested: size } }];
      for await (const sample of readLog(file)) {
        const { item, question } = placeOf(sample);
        const judged = { item, question, textSha256: sha256(answerOf(sample)) };
        yield [
          ...generationsOf(sample, set).map((event) => ({ event, place: item })),
          ...gradesOf(sample).flatMap((grade) => attemptOf(judged, grade)),
        ];
      }
    }

    const subject = options.subject?.run ? options.subject : { model: header.eval.model, ...options.subject };
    return {
      file,
      format: 'Inspect log',
      reads: [...reads.values()],
      openers: [{ type: 'set.opened', set, generator: header.eval.model, subject }],
      entries,
    };
  };

/** Under another reducer than the mean, the log's figure is of something else. */
function statedMean({ results, eval: { config } }: Header, name: string): number | undefined {
  if (String(config?.epochs_reducer ?? 'mean') !== 'mean') return undefined;
  const { metrics } =
    results?.scores?.find((score) => [score.name, `${score.scorer}/${score.name}`].includes(name)) ?? {};
  const stated = (metrics?.accuracy ?? metrics?.mean)?.value;
  return typeof stated === 'number' ? stated : undefined;
}
