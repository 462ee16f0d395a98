import { importBundle } from "../../adapters/git/bundles.ts";
import { commitTree } from "../../adapters/git/commits.ts";
import { eachChangedLine } from "../../adapters/git/diffs.ts";
import type { EffectOf } from "../../core/contracts/effect.ts";
import { pinnedTicket } from "../../db/jobs.ts";
import { subjectOf } from "../forge-text.ts";
import type { Context } from "./handler.ts";
import { keepWork, restoreWork } from "./work.ts";

const verbs: Record<string, string> = {
  repair: "Repair: ",
  adjust: "Adjust: ",
  conflict: "Resolve conflicts: ",
};

async function hasMarkers({ mirror, job }: Context, head: string, paths: string[]): Promise<boolean> {
  let found = false;
  await eachChangedLine(mirror, { base: job.head, head, of: "net" }, ({ path, added, text }) => {
    found ||= added && paths.includes(path) && /^(<{7}|>{7}) /.test(text);
  });
  return found;
}

/**
 * Commits what a writing pass left in its box. Only the tree is taken from there: parents, author and message
 * are the factory's. Null if there is nothing to commit.
 */
export async function commitWork(
  context: Context,
  { box, task, commit, parents }: EffectOf<"pass">,
): Promise<string | null> {
  const { db, mirror, job } = context;
  const bundle = await context.box.collect(box);
  const squashes = task.role === "repair" && task.reason === "secrets";
  if (!bundle && !squashes) return null;
  await restoreWork(context, commit, ...parents);
  const content = bundle ? await importBundle(mirror, bundle) : commit;
  if (task.role === "conflict" && (await hasMarkers(context, content, task.conflict.paths))) return null;

  const { title } = await pinnedTicket(db, job.id);
  const message = `${verbs[task.role] ?? ""}${subjectOf(title)}\n\nBeeverForge card ${job.card}, ${task.role} pass.`;
  const head = await commitTree(mirror.dir, content, parents, message);
  await keepWork(context, head, task.role === "conflict" ? task.conflict.base : job.base);
  return head;
}
