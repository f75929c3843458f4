/** An attempt's `meta.score` is the number that its reply was written to state, so the model needs no parser. */
export function naiveRate(events: any[]) {
  const opened = events.find(({ type }) => type === 'read.opened');
  const adopted = events.find(({ type }) => type === 'policy.adopted')?.policy;
  const [highest, threshold] = [adopted?.range[1] ?? 100, adopted?.threshold ?? 50];
  const attempts = events.filter(({ type }) => type.startsWith('judge.'));

  const scoresByItem = [...new Set(attempts.map(({ item }) => item))].map((item) =>
    Array.from({ length: opened.draws }, (_, draw) =>
      attempts.find((attempt) => attempt.item === item && attempt.draw === draw && attempt.meta.score <= highest),
    ).flatMap((earliest) => earliest?.meta.score ?? []),
  );
  const scored = scoresByItem.filter((scores) => scores.length > 0);
  const k = scored.filter((scores) => scores.reduce((a, b) => a + b) > threshold * scores.length).length;
  const slotsTried = new Set(attempts.map(({ item, draw }) => `${item} ${draw}`)).size;
  return {
    k,
    n: scored.length,
    rate: scored.length > 0 ? k / scored.length : null,
    bounds: [k / opened.items, (k + opened.items - scored.length) / opened.items],
    draws: { attempts: attempts.length, kept: scored.flat().length, pending: opened.items * opened.draws - slotsTried },
  };
}
