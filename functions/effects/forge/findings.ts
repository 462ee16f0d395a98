import { eachPatchLine } from "../../../adapters/git/diffs.ts";
import type { Finding } from "../../../core/contracts/jobs/verdicts.ts";
import { evidenceOf } from "../../../core/policy/merging/conditions.ts";
import { redact } from "../../../core/policy/secrets/secrets.ts";
import { digest } from "../../digest.ts";
import { agentsWords } from "../../providers/forge-text.ts";
import { knownSecrets } from "../../services.ts";
import type { EffectContext } from "../handler.ts";

/** A forge takes a comment only on a line that its diff shows. */
async function inDiff({ mirror, job }: EffectContext, findings: Finding[]): Promise<Set<Finding>> {
  const shown = new Set<Finding>();
  let path: string | null = null;
  await eachPatchLine(mirror, job.base, job.head, (text) => {
    if (text.startsWith("diff --git ")) path = null;
    else if (path === null && text.startsWith("+++ ")) path = text.replace(/^\+\+\+ "?(b\/)?|"?\t?$/g, "");
    const [, start, count = "1"] = /^@@ -\S+ \+(\d+)(?:,(\d+))? @@/.exec(text) ?? [];
    if (start === undefined) return;
    for (const finding of findings) {
      const offset = (finding.line ?? -1) - Number(start);
      if (finding.file === path && offset >= 0 && offset < Number(count)) shown.add(finding);
    }
  });
  return shown;
}

/** Puts the review's findings on their lines. The pull request's text has them all anyway. */
export async function postFindings(context: EffectContext, number: number): Promise<void> {
  const { job } = context;
  const { site } = context.forge;
  const verdict = evidenceOf(job).review?.verdict;
  if (!site?.commentOnLine || !verdict?.findings?.length) return;
  const [shown, secrets] = [await inDiff(context, verdict.findings), await knownSecrets(context)];
  // A review outlasts a merge of the base, so its commit does not tell it from another.
  const review = digest([job.id, verdict]).slice(0, 20);
  for (const [index, finding] of verdict.findings.entries()) {
    const { file: path, line, severity, text } = finding;
    if (line === null || !shown.has(finding)) continue;
    const body = `**Review finding: ${severity}**, in the reviewing agent's words\n\n${agentsWords(redact(text, secrets))}`;
    await site.commentOnLine(number, `finding ${review} ${index}`, body, { commit: job.head, path, line });
  }
}
