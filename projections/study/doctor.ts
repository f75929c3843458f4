import { yieldOf } from '../datagen/yield';
import { command, counted, type Finding, warning } from '../finding';
import { refOf } from '../lineage/ref';
import type { ReadSummary } from '../read/read.summary';
import { findingsOfRun } from '../run/run.findings';
import type { SetSummary } from '../set/set.summary';
import { type Catalogue, judgedSet, mixesOf } from './evidence';
import { staleMixes } from './impact';
import type { StudySummary } from './study.summary';
import { allVerdicts } from './verdict';

export interface Diagnosis extends Finding {
  /** What it is about, as `lineage` takes it: `read:r1`, `verdict:study#cell`. */
  subject: string;
}

function findingsOfSet({ id, size, generated, failed, regenerated }: SetSummary): Finding[] {
  const missing = size - generated - failed;
  return [
    missing > 0 &&
      warning(
        'set_incomplete',
        `${counted(missing, 'requested generation')} never arrived.`,
        'Run the same generate command, or job, again.',
      ),
    regenerated > 0 &&
      warning(
        'regenerated',
        `${counted(regenerated, 'item')} generated again with other text. Only the first text counts.`,
        command`lineage ${refOf('set', id)}`,
      ),
  ].filter((finding) => finding !== false);
}

/** The reads that judge positive datagen candidates, with or without a plan that says so. */
export function datagenReads(
  reads: Iterable<ReadSummary>,
  studies: Iterable<StudySummary>,
  sets: SetSummary[],
): string[] {
  const isDatagen = ({ arm, floor, tranches }: SetSummary): boolean =>
    arm === 'positive' || (!arm && (floor !== null || tranches.length > 1));
  const datagenSets = new Set(sets.filter(isDatagen).map(({ id }) => id));
  const mixed = new Set([...mixesOf(studies).values()].map((mix) => mix.reads[0]));
  return [...reads]
    .filter(({ id, set, instrument }) => !instrument?.predicate && (mixed.has(id) || datagenSets.has(set!)))
    .map(({ id }) => id);
}

/** All that is wrong or fragile, blocking findings first. What an override has set aside is left out. */
export async function diagnose(catalogue: Catalogue, sets: SetSummary[]): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  const said = new Set<string>();
  const verdicts = await allVerdicts(catalogue);
  const cells = verdicts.flatMap(({ study, cells }) => cells.map((cell) => ({ study, ...cell })));
  for (const { code, target, overridden } of cells.flatMap(({ findings }) => findings))
    if (overridden) said.add(`${code} ${target}`);
  const add = (subject: string, id: string, findings: Finding[]): void => {
    const fresh = findings.filter(({ code }) => !said.has(`${code} ${id}`));
    for (const { code, level, message, remedy } of fresh) found.push({ subject, code, level, message, remedy });
    for (const { code } of fresh) said.add(`${code} ${id}`);
  };

  const mixes = mixesOf(catalogue.studies.values());
  for (const { id, rate } of catalogue.reads.values()) add(refOf('read', id), id, rate.warnings);
  for (const set of sets) add(refOf('set', set.id), set.id, findingsOfSet(set));
  for (const run of catalogue.runs.values()) add(refOf('run', run.id), run.id, findingsOfRun(run, mixes));
  for (const { study, cell, findings } of cells) {
    for (const finding of findings)
      add(
        refOf('verdict', study, cell),
        finding.target === cell ? `${study} ${cell}` : finding.target,
        finding.overridden ? [] : [finding],
      );
  }
  const planned = new Set(cells.map((cell) => cell.yield?.read));
  for (const read of datagenReads(catalogue.reads.values(), catalogue.studies.values(), sets).filter(
    (id) => !planned.has(id),
  )) {
    add(refOf('read', read), read, yieldOf({ positives: await judgedSet(catalogue, read) }).warnings);
  }
  for (const { study, cell, sha256, rows } of await staleMixes(catalogue, catalogue.reads)) {
    const message = `It holds ${counted(rows.length, 'row')} that the current policy would not keep.`;
    add(refOf('mix', sha256), sha256, [
      warning('mix_stale', message, command`mix --study ${study} --cell ${cell} --out FILE`),
    ]);
  }
  return [...found.filter(({ level }) => level === 'blocking'), ...found.filter(({ level }) => level !== 'blocking')];
}
