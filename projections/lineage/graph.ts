import { counted } from '../finding';
import type { Rate } from '../read/rate';
import type { ReadSummary } from '../read/read.summary';
import type { SetSummary } from '../set/set.summary';
import type { Arm } from '../study/arm';
import type { Catalogue } from '../study/evidence';
import { allVerdicts, type CellVerdict } from '../study/verdict';
import { type NodeKind, refOf } from './ref';

export interface LineageNode {
  ref: string;
  kind: NodeKind;
  /** The id of its stream, or its hash. */
  id: string;
  /** The cell of a verdict; the item of a candidate or of draws. */
  part: string | null;
  /** A few words on it. */
  detail: string;
  /** For a read. */
  rate: Rate | null;
}

/** `from` rests on `to`. */
export interface LineageEdge {
  from: string;
  to: string;
  relation: string;
}

export class LineageGraph {
  readonly nodes = new Map<string, LineageNode>();
  readonly edges: LineageEdge[] = [];

  /** Adds a node unless it is there. With no detail, it stands for something that the ledger has only heard of. */
  node(
    kind: NodeKind,
    id: string,
    { part, detail, rate }: { part?: string; detail?: string; rate?: Rate } = {},
  ): string {
    const ref = refOf(kind, id, part);
    if (detail !== undefined || !this.nodes.has(ref)) {
      this.nodes.set(ref, {
        ref,
        kind,
        id,
        part: part ?? null,
        detail: detail ?? 'not in the ledger',
        rate: rate ?? null,
      });
    }
    return ref;
  }

  link(from: string, relation: string, to: string): void {
    this.edges.push({ from, to, relation });
  }
}

/** What rests on what, across a whole ledger. Of single candidates it holds those that are in a mix. */
export async function lineageGraph(catalogue: Catalogue, sets: SetSummary[]): Promise<LineageGraph> {
  const graph = new LineageGraph();
  for (const run of catalogue.runs.values()) {
    const ref = graph.node('run', run.id, { detail: `${run.lastStep ?? 0} steps${run.diverged ? ', diverged' : ''}` });
    for (const mix of run.mixes) graph.link(ref, 'trained on', graph.node('mix', mix));
    for (const { sha256, step } of [...run.supersededCheckpoints, ...run.checkpoints]) {
      graph.link(graph.node('checkpoint', sha256, { detail: `step ${step} of ${run.id}` }), 'saved by', ref);
    }
  }
  for (const set of sets) {
    const ref = graph.node('set', set.id, {
      detail: counted(set.generated, set.arm ? `${set.arm} candidate` : 'completion'),
    });
    linkToModel(graph, catalogue, ref, set.subject, set.checkpoints);
  }
  const tracedSets = new Set(graph.edges.map(({ from }) => from));
  for (const read of catalogue.reads.values()) {
    const ref = graph.node('read', read.id, { detail: read.instrument?.judgeModel ?? 'not opened', rate: read.rate });
    const set = read.set === null ? undefined : graph.node('set', read.set);
    if (set) graph.link(ref, 'judges', set);
    // Where only the read says what was sampled, its set came from that.
    if (!set || !tracedSets.has(set)) linkToModel(graph, catalogue, set ?? ref, read.subject, []);
    if (set && read.subject?.run !== undefined) tracedSets.add(set);
  }
  for (const { id } of catalogue.studies.values()) await linkMixes(graph, catalogue, id);
  for (const { study, cells } of await allVerdicts(catalogue))
    for (const cell of cells) linkVerdict(graph, study, cell);
  return graph;
}

function linkToModel(
  graph: LineageGraph,
  { runs }: Catalogue,
  from: string,
  subject: ReadSummary['subject'],
  hashes: string[],
): void {
  const { run, step, checkpoint } = subject ?? {};
  const { checkpoints: standing = [], supersededCheckpoints: superseded = [] } = runs.get(run!) ?? {};
  const named = checkpoint ?? hashes[0] ?? standing.find((saved) => saved.step === step)?.sha256;
  const checkpoints = new Set(named === undefined ? [] : [named, ...hashes]);
  for (const hash of checkpoints) graph.link(from, 'sampled from', graph.node('checkpoint', hash));
  const savedByRun = [...standing, ...superseded].some(({ sha256 }) => checkpoints.has(sha256));
  if (run !== undefined && !savedByRun) graph.link(from, 'sampled from', graph.node('run', run));
}

async function linkMixes(graph: LineageGraph, catalogue: Catalogue, study: string): Promise<void> {
  const { mixes, plans } = await catalogue.studyState(study);
  graph.node('study', study, { detail: plans.length > 0 ? `plan version ${plans.length}` : 'no plan' });
  const linked = new Set<string>();
  for (const { sha256, cell, rows, generic } of mixes) {
    const mix = graph.node('mix', sha256, { detail: `${counted(rows.length + generic, 'row')} for ${cell}` });
    for (const { role, read, item } of rows) {
      const set = catalogue.reads.get(read)?.set ?? read;
      const candidate = graph.node('candidate', set, { part: item, detail: role });
      graph.link(mix, 'holds', candidate);
      if (!linked.has(refOf('draws', read, item))) linked.add(linkDraws(graph, candidate, read, item));
    }
  }
}

export function linkDraws(graph: LineageGraph, candidate: string, read: string, item: string): string {
  const draws = graph.node('draws', read, { part: item, detail: "the judge's replies" });
  graph.link(candidate, 'judged in', draws);
  graph.link(draws, 'part of', graph.node('read', read));
  return draws;
}

function linkVerdict(
  graph: LineageGraph,
  study: string,
  { cell, label, status, arms, yield: datagen }: CellVerdict,
): void {
  const verdict = graph.node('verdict', study, {
    part: cell,
    detail: label === null ? status : `${label} (${status})`,
  });
  graph.link(graph.node('study', study), 'has', verdict);
  const uses = (arm: Arm): [string, Rate | null][] => [
    ['Tier 2', arm.rate],
    ['second instrument', arm.second],
    ['base', arm.base],
    ...arm.ladder.rungs.map(({ measured }): [string, Rate | null] => ['rung', measured]),
    ...(arm.leakage?.contexts ?? []).flatMap(({ trained, base }) =>
      [trained, base].map((rate): [string, Rate | null] => ['bystander', rate]),
    ),
  ];
  const relations = new Map(
    [...arms.flatMap(uses), ['datagen', datagen?.judged] as const].flatMap(([relation, rate]) =>
      rate ? [[rate.read, relation]] : [],
    ),
  );
  for (const [read, relation] of relations) graph.link(verdict, relation, graph.node('read', read));
}
