import { isJsonObject, type Json } from '../../../events/json';
import type { LedgerEvent } from '../../../events/vocabulary';
import { type Content, textOfContent } from '../batch-result';
import type { Sample, TranscriptEvent } from './log';

/** One scorer's verdict on a sample. A scorer that gives a map of values has one for each key. */
export interface Grade {
  /** `scorer` or `scorer/key`. */
  name: string;
  scorer: string;
  value: Json;
  explanation?: string;
  judgeModel?: string;
  reply?: { text: string; stopReason?: string; model?: string; usage?: Record<string, unknown> };
  /** It came from one of Inspect's own model graders, whose replies end in `GRADE: C`. */
  isStandard: boolean;
}

/** Each epoch is an item of its question. */
export const placeOf = ({ id, epoch = 1 }: Sample): { item: string; question: string } => ({
  item: `${id}-epoch${epoch}`,
  question: String(id),
});

function textIn({ attachments }: Sample, content: Content): string {
  const resolve = (text: string | undefined): string | undefined => {
    const key = typeof text === 'string' && text.startsWith('attachment://') ? text.slice('attachment://'.length) : '';
    return attachments && Object.hasOwn(attachments, key) ? attachments[key] : text;
  };
  return textOfContent(
    Array.isArray(content)
      ? content.map((block) => ({ ...block, text: resolve(block?.text) }))
      : resolve(content ?? ''),
  );
}

/** The model calls that each scorer made. Early logs mark a scorer with steps, later ones with a span. */
function callsByScorer(events: TranscriptEvent[]): Map<string, TranscriptEvent[]> {
  const calls = new Map<string, TranscriptEvent[]>();
  let current: TranscriptEvent[] | undefined;
  for (const event of events) {
    const begins = event.event === 'span_begin' || (event.event === 'step' && event.action === 'begin');
    if (begins && event.type === 'scorer') calls.set(event.name!, (current = []));
    else if (event.event === 'model' && !event.error) current?.push(event);
  }
  return calls;
}

export function gradesOf(sample: Sample): Grade[] {
  const calls = callsByScorer(sample.events ?? []);
  return Object.entries(sample.scores ?? {}).flatMap(([scorer, score]): Grade[] => {
    const made = calls.get(scorer) ?? [];
    // Of several calls, none is known to hold the verdict.
    const output = made.length === 1 ? made[0]!.output : undefined;
    const { grading } = score?.metadata ?? {};
    const graded =
      Array.isArray(grading) && made.length <= 1 ? grading.findLast((turn) => turn?.role === 'assistant') : undefined;
    const message = graded ?? output?.choices?.[0]?.message;
    const explanation = textIn(sample, score?.explanation) || undefined;
    const reply = message && {
      text: textIn(sample, message.content),
      stopReason: output?.choices?.[0]?.stop_reason,
      model: output?.model || undefined,
      usage: output?.usage ?? undefined,
    };
    const gradeOf = (name: string, value: Json, isStandard: boolean): Grade => ({
      name,
      scorer,
      value,
      explanation,
      judgeModel: made[0]?.model,
      reply,
      isStandard,
    });
    const value = score?.value ?? null;
    if (!isJsonObject(value)) return [gradeOf(scorer, value, graded !== undefined)];
    return Object.entries(value).map(([key, each]) => gradeOf(`${scorer}/${key}`, each, false));
  });
}

export const answerOf = (sample: Sample): string => textIn(sample, sample.output?.choices?.[0]?.message?.content);

/** What the evaluated model did: each failed try, then its answer. */
export function generationsOf(sample: Sample, set: string): LedgerEvent[] {
  const { input, output, error, error_retries: retries, scores } = sample;
  const where = { set, ...placeOf(sample) };
  const failed = (message: string | undefined, meta?: object): LedgerEvent => ({
    type: 'generation.failed',
    ...where,
    reason: 'error',
    message,
    meta,
  });
  const tries = (retries ?? []).map((retry, index) => failed(retry?.message, { try: index + 1 }));
  const choice = output?.choices?.[0];
  if (error && !choice && Object.keys(scores ?? {}).length === 0) return [...tries, failed(error.message)];

  const turns = Array.isArray(input) ? input : [{ role: 'user', content: input }];
  const texts = turns.map((turn) => ({ role: turn?.role ?? 'user', content: textIn(sample, turn?.content) }));
  const completion: LedgerEvent = {
    type: 'completion.generated',
    ...where,
    prompt: texts.at(-1)?.content ?? '',
    prefix: texts.length > 1 ? texts.slice(0, -1) : undefined,
    text: answerOf(sample),
    stopReason: choice?.stop_reason,
  };
  return [...tries, completion];
}
