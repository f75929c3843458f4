import { LedgerError } from '../../events/errors';
import { suggestion } from '../../events/nearest';
import type { Catalogue } from '../study/evidence';
import { type LineageEdge, type LineageGraph, type LineageNode, linkDraws } from './graph';
import { NODE_KINDS } from './ref';

/** A node, and how many links away it is. */
export type Reached = LineageNode & { depth: number };

export interface Lineage {
  node: LineageNode;
  /** What it rests on, nearest first. */
  upstream: Reached[];
  /** What rests on it. */
  downstream: Reached[];
  edges: LineageEdge[];
}

const LEAST_HASH_DIGITS = 6;
const KIND_PREFIX = new RegExp(`^(${NODE_KINDS.join('|')})[:/](.+)$`, 's');

/** Takes a whole ref, `kind/id`, a bare id, or the first digits of a hash. */
export async function resolveRef(graph: LineageGraph, catalogue: Catalogue, given: string): Promise<string> {
  const [, kind, name = given] = KIND_PREFIX.exec(given) ?? [];
  const isNamed = ({ kind: itsKind, id, part }: LineageNode): boolean => {
    if (kind !== undefined && kind !== itsKind) return false;
    const isHash = itsKind === 'mix' || itsKind === 'checkpoint';
    if (isHash && name.length >= LEAST_HASH_DIGITS) return id.startsWith(name);
    // Draws and their candidate often share a name, and the candidate is what is meant.
    return (kind !== undefined || itsKind !== 'draws') && name === (part === null ? id : `${id}#${part}`);
  };
  const found = [...graph.nodes.values()].filter(isNamed).map(({ ref }) => ref);
  if (found.length > 1) throw new LedgerError('usage', `"${given}" could be ${found.slice(0, 10).join(' or ')}.`);
  const ref = found[0] ?? (await addCandidate(graph, catalogue, name));
  if (ref) return ref;
  const hint = suggestion(
    given,
    [...graph.nodes.values()].map((node) => (kind ? node.ref : node.id)),
  );
  throw new LedgerError('not_found', `Nothing in the ledger is called "${given}".${hint}`);
}

/** Any item of a set has a lineage, though the graph holds only those that are in a mix. */
async function addCandidate(graph: LineageGraph, catalogue: Catalogue, name: string): Promise<string | undefined> {
  const set = [...graph.nodes.values()].find(({ kind, id }) => kind === 'set' && name.startsWith(`${id}#`));
  const item = set && name.slice(set.id.length + 1);
  const state = set && (await catalogue.setState(set.id));
  if (!state?.items.has(item!)) return undefined;
  const candidate = graph.node('candidate', state.id, { part: item, detail: 'in no mix' });
  const isDatagen =
    state.opened?.arm !== undefined ||
    [...graph.nodes.values()].some(
      (node) => node.kind === 'candidate' && node.id === state.id && node.ref !== candidate,
    );
  graph.link(candidate, 'item of', set!.ref);
  for (const read of [...catalogue.reads.values()].filter((each) => each.set === state.id)) {
    if (isDatagen) linkDraws(graph, candidate, read.id, item!);
    else graph.link(graph.node('read', read.id), 'counts', candidate);
  }
  return candidate;
}

export function walkLineage(graph: LineageGraph, ref: string, mostDepth = Infinity): Lineage {
  const edges = new Set<LineageEdge>();
  const walk = (here: 'from' | 'to', there: 'from' | 'to'): Reached[] => {
    const leaving = new Map<string, LineageEdge[]>();
    for (const edge of graph.edges)
      (leaving.get(edge[here]) ?? leaving.set(edge[here], []).get(edge[here])!).push(edge);
    // A Map is iterated in order of insertion, so this is breadth first.
    const depths = new Map([[ref, 0]]);
    for (const [at, depth] of depths) {
      for (const edge of depth < mostDepth ? (leaving.get(at) ?? []) : []) {
        edges.add(edge);
        if (!depths.has(edge[there])) depths.set(edge[there], depth + 1);
      }
    }
    return [...depths].slice(1).map(([reached, depth]) => ({ ...graph.nodes.get(reached)!, depth }));
  };
  return {
    node: graph.nodes.get(ref)!,
    upstream: walk('from', 'to'),
    downstream: walk('to', 'from'),
    edges: [...edges],
  };
}
