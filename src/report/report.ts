import { verdictOf } from '../../projections/study/verdict';
import type { Ledger } from '../ledger/ledger';
import { Moment } from '../seal/moment';
import { namedOrNewSeal, sealedManifest } from '../seal/seal';
import { embedded, htmlOf } from './html';
import { type ReportData, reportMarkdown } from './report.markdown';

/** A study under the seal that some digits name, or else under a new one. */
export async function reportData(ledger: Ledger, study: string, prefix?: string): Promise<ReportData> {
  // A slip in the id should not leave a seal behind.
  await ledger.view('study', study);
  const seal = await namedOrNewSeal(ledger, prefix);
  const evidence = await Moment.at(ledger, await sealedManifest(ledger.log, seal.id)).evidence(study);
  return { verdict: verdictOf(evidence), evidence, seal };
}

export const reportHtml = (data: ReportData): string =>
  htmlOf(
    `Study ${data.verdict.study}`,
    reportMarkdown(data, (_, svg) => embedded(svg)),
  );
