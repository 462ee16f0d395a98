import { guardedBranch } from "../../../adapters/pull-cards.ts";
import type { EffectOf, ResultOf } from "../../../core/contracts/jobs/effect.ts";
import { explain } from "../../../core/contracts/refusal.ts";
import { bullets } from "../../../core/lifecycle/stage.ts";
import { redact } from "../../../core/policy/secrets/secrets.ts";
import { agentsWords } from "../../providers/forge-text.ts";
import { knownSecrets } from "../../services.ts";
import { pushWork, restoreWork } from "../commits.ts";
import { answerComments } from "../forge/answer-comments.ts";
import type { EffectContext } from "../handler.ts";
import { readPersonsPull, whyCalledOff } from "./standing.ts";

/** The pull request's text is the person's, so a comment says what the factory has added. */
async function pushNote(
  context: EffectContext,
  { commit, lease, holds }: EffectOf<"publish">,
): Promise<string> {
  const { report } = context.job.change;
  const secrets = await knownSecrets(context);
  const shown = (text: string): string => agentsWords(redact(text, secrets));
  const words = [report?.summary, ...(report?.updates ?? [])].filter(Boolean).join("\n\n");
  return [
    `The factory has added to this pull request, from ${lease} to ${commit}. That passed its gates. Pull it before you push again.`,
    words && `In the agent's own words:\n\n${shown(words)}`,
    holds.length > 0 && `Before you merge, look at this in what it added:\n\n${shown(bullets(holds))}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Pushes the job's commits, if it has any, and answers the comments. The pull request itself is not written. */
export async function addToPersonsPull(
  context: EffectContext,
  effect: EffectOf<"publish">,
): Promise<ResultOf<"publish">> {
  const { forge, job } = context;
  const { commit, lease } = effect;
  // The decision may be hours old. Reading the branch again then tells the job what has happened.
  const pull = await readPersonsPull(context);
  if (pull?.state !== "open" || pull.baseBranch !== job.baseBranch || (await whyCalledOff(context, pull)))
    return { end: "branch_moved" };
  const added = commit !== lease;
  if (added) {
    const guard = await guardedBranch(context, pull);
    if (guard) return { end: "refused", reason: explain(guard) };
    await restoreWork(context);
    const push = await pushWork(context, commit, lease);
    if (push.end !== "pushed") return push;
    await forge.site?.comment(pull.number, `added ${commit}`, await pushNote(context, effect));
  }
  await answerComments(context, pull.number);
  return { end: "published", number: pull.number, url: pull.url, added };
}
