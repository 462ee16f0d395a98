import { importBundle, readWork } from "../../adapters/git/bundles.ts";
import { settleWork } from "../../adapters/git/clone/work.ts";
import { parentsWithin } from "../../adapters/git/commits.ts";
import { pathsWithMarkers } from "../../adapters/git/diffs.ts";
import { GitFailure } from "../../adapters/git/run.ts";
import type { EffectOf, PassResult } from "../../core/contracts/jobs/effect.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { mergeSubject } from "../../core/formats/commit-message.ts";
import { leftOut, noNotes } from "../../core/formats/work-notes.ts";
import { listsAfter } from "../../core/policy/gates/left-out.ts";
import { openBundle } from "../../db/jobs/artifacts.ts";
import { jobRoleOf } from "../prompts/roles.ts";
import { knownSecrets, problemText } from "../services.ts";
import { commitFor } from "./commit-message.ts";
import { keepWork, restoreWork } from "./commits.ts";
import { saveWorkDiff } from "./gates/shown-diff.ts";
import type { EffectContext } from "./handler.ts";
import { withoutAgent } from "./persons-pull/standing.ts";
import { subjectFor } from "./subject.ts";

async function hasMarkers({ mirror, job }: EffectContext, head: string, paths: string[]): Promise<boolean> {
  const marked = await pathsWithMarkers(mirror, job.head, head);
  return paths.some((path) => marked.has(path));
}

type Committed = Pick<PassResult, "head" | "draft" | "leftOut" | "forced" | "staged" | "incomplete">;

/**
 * Commits what a writing pass left in its box. Only the tree is taken from there: parents, author and message
 * are the factory's. If the box is gone, its last checkpoint stands in. `head` is null if there is nothing to commit.
 */
async function commitWork(
  context: EffectContext,
  { box, task, commit, parents, after }: EffectOf<"pass">,
  title: string | null,
  boxIsGone = false,
): Promise<Committed> {
  const { mirror, job } = context;
  // This may take long, so it does not wait until the bundle is on its way.
  await restoreWork(context, commit, ...parents);
  const found = boxIsGone
    ? await openBundle(context.db, job.id, `checkpoint:${context.open.key}`)
    : await context.box.collect(box);
  const bundle = found instanceof Uint8Array && found.length === 0 ? null : found;
  // These make a commit even of no change: one rewrites the history, and one may rightly keep a side as it is.
  const rewrites = parents.join() !== commit;
  // A pass that goes on in its predecessor's box may undo all that the two have changed.
  const unchanged = after !== undefined && !boxIsGone && job.head !== commit ? commit : null;
  if (!bundle && (boxIsGone || !rewrites)) return { head: unchanged };
  const work = bundle ? await importBundle(mirror, bundle) : commit;
  const base = task.role === "conflict" ? task.conflict.base : job.base;
  const { content, omissions } = await settleWork(mirror, await context.forge.remote(), {
    base,
    commit,
    work,
  });
  if (task.role === "conflict" && (await hasMarkers(context, work, task.conflict.paths))) {
    await keepWork(context, content, base);
    return { head: null, draft: content };
  }

  const { notes: fromBox, outcomes } = bundle
    ? await readWork(mirror, commit, work, content)
    : { notes: noNotes, outcomes: [] };
  const notes = { ...fromBox, omissions: [...fromBox.omissions, ...omissions] };
  const lists = listsAfter(job.change, notes, outcomes, await knownSecrets(context));
  const isEmpty = async (): Promise<boolean> => outcomes.length === 0 || mirror.sameTree(content, job.base);
  const incomplete = notes.incomplete || (notes.omissions.length > 0 && (await isEmpty()));
  const noted = {
    ...((job.change.leftOut.length || lists.leftOut.length > 0) && { leftOut: lists.leftOut }),
    ...((job.change.forced.length || lists.forced.length > 0) && { forced: lists.forced }),
    ...((job.change.staged.length || lists.staged.length > 0) && { staged: lists.staged }),
    ...(incomplete && { incomplete }),
  };
  if (outcomes.length === 0 && (boxIsGone || !rewrites)) return { head: unchanged, ...noted };

  const kept = task.role === "conflict" ? parents : await parentsWithin(mirror, commit, parents);
  // A commit that takes the place of earlier ones holds their work too, so it has the change's title.
  const subject =
    task.role === "conflict" && parents.length > 1
      ? mergeSubject(task.conflict.base === job.base ? job.branch : job.baseBranch, job.branch)
      : await subjectFor(context, kept.includes(commit) ? title : null);
  const head = await commitFor(context, content, kept, subject, jobRoleOf(task).writes?.commitBody);
  const tip = task.role === "conflict" ? task.conflict.seenTip : job.pull.seenTip;
  const since = await withoutAgent(context, base, tip);
  await Promise.all([keepWork(context, head, base), saveWorkDiff(context, since, head)]);
  return { head, ...noted };
}

/** Whether the fault lies in the work itself: too large, or something that git will not take. */
const isUncommittable = (error: unknown): boolean =>
  error instanceof Refusal
    ? error.code === "too_large" || error.code === "conflict"
    : error instanceof GitFailure && error.words.includes("fsck error");

/** A pass's result with the commit of its work, or with why there is none. `title` is from the pass's report. */
export async function withWork(
  context: EffectContext,
  effect: EffectOf<"pass">,
  result: PassResult,
  title: string | null,
): Promise<PassResult> {
  try {
    return { ...result, ...(await commitWork(context, effect, title)) };
  } catch (error) {
    if (error instanceof Refusal && error.code === "not_found")
      return {
        ...result,
        end: "lost",
        followUp: undefined,
        ...(await commitWork(context, effect, title, true)),
      };
    if (!isUncommittable(error)) throw error;
    const why = await problemText(context, error);
    if (result.end === "box_failed" && !result.followUp)
      return {
        ...result,
        reason: `${result.reason}\n\nThe pass's work could not be committed, and was dropped.\n${why}`,
      };
    const all = `all that the ${effect.task.role} pass changed (${leftOut.oversized})`;
    // Collecting it again would fail in the same way. A new pass, which is told why, may do better. But it would most
    // likely be as large again, so about that a person is asked first.
    return {
      ...result,
      end: "unfinished",
      reason: `its work could not be committed, and was dropped.\n${why}`,
      ...(error instanceof Refusal &&
        error.code === "too_large" && { incomplete: true, leftOut: [all, ...context.job.change.leftOut] }),
    };
  }
}
