import { commitFile } from "../../adapters/git/commit-file.ts";
import { git } from "../../adapters/git/run.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { isTaken, manifestBranch, patternOf, unblocked } from "../../core/policy/branch-names.ts";
import { fetchRepository } from "../base/branch.ts";
import { type ManifestHome, textAt } from "./manifest-home.ts";

const BODY = `This is \`${manifestPath}\`: how a box is set up, and the gates that every change has to pass. BeeverForge uses it once it is merged.`;

/** The branch for a manifest's pull request. `head` is null until it is pushed. */
interface Slot {
  branch: string;
  head: string | null;
  pull: { number: number; url: string | null } | null;
}

export const moved = (branch: string): Refusal =>
  new Refusal("unavailable", `${branch} moved while the manifest was sent.`, "Try again.");

/** A branch whose pull request has been merged or closed is done with, so the next one is taken. */
export async function findSlot({ mirror, forge, project }: ProjectPorts, home: ManifestHome): Promise<Slot> {
  const branches = await mirror.branches();
  const first = unblocked(manifestBranch(patternOf(project)), [...branches.keys()]);
  for (let count = 1; ; count++) {
    const branch = count > 1 ? `${first}-${count}` : first;
    if (!branches.has(branch) && isTaken(branch, [...branches.keys()])) continue;
    const head = branches.get(branch) ?? null;
    const found = await forge.readPullRequest({ branch, baseBranch: home.branch, head: head ?? home.tip });
    if (found.state === "absent") return { branch, head, pull: null };
    if (found.state === "open") return { branch, head, pull: (await forge.site?.pageOf?.(branch)) ?? null };
  }
}

/** A commit goes on top of what the branch has, so what people pushed there stays. */
export async function openPullRequest(
  ports: ProjectPorts,
  home: ManifestHome,
  change: { text: string; message: string },
): Promise<{ branch: string; head: string; number: number }> {
  const { mirror, forge } = ports;
  const { branch, head: pushed } = await findSlot(ports, home);
  let head = pushed;
  if (head === null || (await textAt(mirror, head, manifestPath)) !== change.text) {
    head = await commitFile(
      mirror.dir,
      pushed ?? home.tip,
      { path: manifestPath, ...change },
      await ports.committer(),
    );
    if (!(await mirror.push(await forge.remote(), head, `refs/heads/${branch}`, pushed))) throw moved(branch);
    await fetchRepository(ports);
  }
  const draft = {
    branch,
    baseBranch: home.branch,
    title: change.message.split("\n")[0] ?? "",
    body: BODY,
    reviewers: [],
  };
  return { branch, head, number: (await forge.savePullRequest(draft)).number };
}

/** It is merged like a job's, so the branch's protection applies. */
export async function mergePullRequest(
  { mirror, forge }: ProjectPorts,
  home: ManifestHome,
  pull: { branch: string; head: string; number: number },
  message: string,
): Promise<void> {
  const byHand = `Merge pull request ${pull.number} on the forge.`;
  const changed = await git(mirror.dir, ["diff", "--name-only", `${home.tip}...${pull.head}`]);
  if (changed !== manifestPath)
    throw new Refusal("conflict", "The pull request changes more than the manifest by now.", byHand);
  const ref = { ...pull, baseBranch: home.branch };
  const reply = await forge.merge({ ...ref, base: home.tip, message }).catch((error) => {
    throw error instanceof Refusal && error.code === "conflict"
      ? new Refusal("conflict", error.message, `The pull request stays open. ${byHand}`)
      : error;
  });
  if (reply === "moved") throw moved(home.branch);
  if ((await forge.readPullRequest(ref)).state !== "merged") return;
  // A branch that stays does no harm.
  await mirror.push(await forge.remote(), null, `refs/heads/${pull.branch}`, pull.head).catch(() => {});
}
