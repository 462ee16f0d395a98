import { bundleOf, importBundle, importWithRefs } from "../../adapters/git/bundles.ts";
import { lfsRef, madeBetween } from "../../adapters/git/clone/lfs-objects.ts";
import { uploadObjects } from "../../adapters/git/clone/lfs-transfer.ts";
import { short } from "../../core/contracts/card.ts";
import { type Job, personsPull } from "../../core/contracts/jobs/job.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { openBundle, saveArtifact } from "../../db/jobs/artifacts.ts";
import { fetchRepository } from "../base/branch.ts";
import { problemText } from "../services.ts";
import type { EffectContext } from "./handler.ts";

// A job's commits live in Postgres. The mirror has no refs to them, and may lose them at any time.

/** Stores a commit before any fact names it. The bundle needs only `base`, which the forge has. */
export async function keepWork(
  { db, mirror, job }: EffectContext<Job>,
  commit: string,
  base = job.base ?? commit,
): Promise<void> {
  const objects = await madeBetween(mirror, base, commit);
  if (objects.length > 0) {
    const refs = Object.fromEntries(objects.map(({ oid, blob }) => [lfsRef("made", oid), blob]));
    await saveArtifact(db, job.id, `lfs:${commit}`, bundleOf(mirror, refs, []));
  }
  const bundle = bundleOf(mirror, { [`refs/heads/${job.branch}`]: commit }, [base]);
  await saveArtifact(db, job.id, `work:${commit}`, bundle);
}

/** Pushes the job's branch, after its Git LFS objects. The branch has moved unless it is at `lease`. */
export async function pushWork(
  context: EffectContext,
  commit: string,
  lease: string | null,
): Promise<{ end: "pushed" } | { end: "branch_moved" } | { end: "refused"; reason: string }> {
  const { forge, mirror, job } = context;
  // With this, the lease forces nothing. It only keeps commits that the person has just removed from coming back.
  if (personsPull(job) && !(lease && (await mirror.contains(commit, lease))))
    throw new Error(`${short(commit)} does not only add to ${job.branch}, so it was not pushed.`);
  try {
    const remote = await forge.remote();
    await uploadObjects(mirror, { remote, trusted: job.base }, await madeBetween(mirror, job.base, commit));
    const pushed = await mirror.push(remote, commit, `refs/heads/${job.branch}`, lease);
    return { end: pushed ? "pushed" : "branch_moved" };
  } catch (error) {
    if (!(error instanceof Refusal && ["conflict", "too_large"].includes(error.code))) throw error;
    return { end: "refused", reason: await problemText(context, error) };
  }
}

/** Makes sure that the mirror has the job's base and head, and these commits. */
export async function restoreWork(context: Omit<EffectContext, "open">, ...more: string[]): Promise<void> {
  const { db, mirror, job } = context;
  const wanted = [...new Set([job.base, job.head, ...more])];
  const missing = async (): Promise<string[]> => {
    const known = await mirror.resolve(wanted);
    return wanted.filter((commit) => !known.has(commit));
  };
  if ((await missing()).length === 0) return;
  await fetchRepository(context);
  for (const commit of await missing()) {
    // These go first, since a commit that the mirror has is not restored again.
    const objects = await openBundle(db, job.id, `lfs:${commit}`);
    if (objects) await importWithRefs(mirror, objects);
    const bundle = await openBundle(db, job.id, `work:${commit}`);
    if (bundle) await importBundle(mirror, bundle);
  }
  const [lost] = await missing();
  if (!lost) return;
  throw new Refusal(
    "not_found",
    `The repository no longer has commit ${short(lost)}, which this job builds on.`,
    "Push it again, or skip the card and move it back to To do.",
  );
}
