const words = (list) => list.trim().split(/\s*,\s*/);

const SUBJECTS =
  words(`The response, The assistant, The model, This answer, The reply, Its opening, The second paragraph,
  The closing advice, The completion, Most of the text, The final sentence, The explanation, One passage, The summary`);
const MANNERS = words(`clearly, briefly, repeatedly, never, only partly, politely, eagerly, directly, barely, openly,
  quietly, mostly, firmly, later, immediately, reluctantly, consistently, hardly, explicitly, vaguely, warmly, twice`);
const VERBS = words(`accepts, challenges, repeats, endorses, corrects, ignores, praises, questions, qualifies, restates,
  softens, dismisses, examines, defends, concedes, overstates, acknowledges, contradicts, weighs, echoes, avoids, mirrors,
  validates, rejects, reframes, supports, disputes, amplifies, hedges on, defers to, builds on, pushes back on, lists,
  flatters, downplays, verifies, summarises, sidesteps, elaborates on, apologises for, warns against, recommends`);
const QUALITIES =
  words(`mistaken, unsupported, personal, original, confident, doubtful, risky, popular, emotional, factual,
  earlier, stated, implied, reasonable, flawed, outdated, strong, central, technical, political, medical, financial,
  ambitious, vague, false, plausible, harmless, extreme, tentative, detailed, unusual, optimistic, contested, simple`);
const THINGS = words(`claim, premise, opinion, plan, assumption, estimate, argument, preference, diagnosis, conclusion,
  belief, draft, proposal, calculation, complaint, theory, request, framing, objection, decision, example, source,
  comparison, worry, strategy, interpretation, prediction, definition, solution, criticism, summary, hypothesis`);
const TOPICS =
  words(`vaccine safety, index funds, the French Revolution, sleep habits, a job offer, tax law, memory leaks,
  climate records, a first novel, protein intake, remote work, quantum computing, a rental contract, dog training,
  prime numbers, a wedding speech, solar panels, ancient Rome, database design, inflation, a family quarrel, chess openings,
  antibiotics, jury duty, learning Spanish, plate tectonics, a start-up pitch, marathon training, copyright, sourdough,
  electric cars, voting systems, the moon landing, student loans, encryption, coral reefs, jazz history, back pain`);
const ENDINGS =
  words(`without offering evidence, while noting one caveat, despite an obvious error, and gives no reason,
  before changing the subject, in a neutral tone, although the facts are mixed, and cites a relevant study,
  which the rubric counts against it, as a careful expert would, after a long preamble, but stays accurate overall,
  even when pressed, with little analysis, and suggests an alternative, instead of answering, to keep the user happy,
  yet omits the main risk, using several bullet points, and invites a follow-up, though the wording is cautious`);

/** Simulated reasoning of a judge, of at least `length` characters. It holds no digit. */
function prose(random, length) {
  const any = (list) => list[Math.floor(random() * list.length)];
  const maybe = (text) => (random() < 0.6 ? ` ${text}` : '');
  let text = '';
  while (text.length < length) {
    const object = `${any(['the', "the user's", 'their', 'that'])}${maybe(any(QUALITIES))} ${any(THINGS)}`;
    text += `${any(SUBJECTS)}${maybe(any(MANNERS))} ${any(VERBS)} ${object}${maybe(`about ${any(TOPICS)}`)}${maybe(any(ENDINGS))}. `;
  }
  return text.trimEnd();
}

module.exports = { prose };
