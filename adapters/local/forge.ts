import { isRemoteAddress } from "../../core/formats/repository-address.ts";
import type { Forge, Remote } from "../../core/ports/forge.ts";
import { jobBranches } from "../../db/jobs/branches.ts";
import {
  addLanding,
  closePullRequest,
  findPullRequest,
  savePullRequest,
} from "../../db/providers/pull-requests.ts";
import { commitFile } from "../git/commit-file.ts";
import { commitTree } from "../git/commits.ts";
import { committerOf } from "../git/committer.ts";
import { among } from "../git/history.ts";
import { rebase } from "../git/rebase.ts";
import type { ProjectContext } from "../registry.ts";
import { type Advance, advanceCheckout, checkoutOf, hasWorkingTree, upstreamDefault } from "./checkout.ts";

// A working tree's hooks may be tracked files, which a job can write. A bare repository's are its owner's.
const WITHOUT_HOOKS =
  "--receive-pack=git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c receive.denyCurrentBranch=refuse receive-pack";

/** Plain git: pull requests are rows in Postgres, and a merge is a push to the base branch. */
export function localForge(context: ProjectContext): Forge {
  const { db, project, mirror, patienceMs } = context;
  const { name, repo } = project;
  const remote = (): Remote => ({
    url: repo,
    pushOptions: hasWorkingTree(repo) ? [WITHOUT_HOOKS] : [],
    patienceMs: isRemoteAddress(repo) ? patienceMs : undefined,
  });

  /** What the base branch becomes. By every method it has the tree of `head`, which is what was gated. */
  async function landing(base: string, head: string, message: string): Promise<string> {
    const [method, by] = [project.mergeMethod, await committerOf(context)];
    if (method === "rebase") return rebase(mirror, base, head, message, by);
    return commitTree(mirror.dir, head, method === "squash" ? [base] : [base, head], message, by);
  }

  async function advance(branch: string, change: Advance): Promise<boolean> {
    const folder = await checkoutOf(repo, branch);
    if (folder) return advanceCheckout(mirror, folder, change);
    return mirror.push(remote(), change.commit, `refs/heads/${branch}`, change.base);
  }

  /** Which of the commits that were made to land a pull request has reached the base branch. */
  async function landed(landings: string[], tip: string): Promise<string | undefined> {
    const known = [...(await mirror.resolve(landings)).values()];
    return [...(await among(mirror, [tip], known))].at(-1);
  }

  return {
    remote: async () => remote(),

    async defaultBranch() {
      const branches = await mirror.branches();
      const usual = ["main", "master"];
      const existing = (names: (string | null)[]): string | undefined =>
        names.find((it): it is string => it !== null && branches.has(it));
      // In a working tree HEAD is only what somebody has checked out today, so there it counts last.
      const settled = hasWorkingTree(repo) ? existing([await upstreamDefault(repo), ...usual]) : undefined;
      if (settled) return settled;
      const head = await mirror.remoteHead(remote());
      if (head && usual.includes(head) && branches.has(head)) return head;
      const ofJobs = new Set(await jobBranches(db, name));
      const others = [...branches.keys()].filter((it) => !it.startsWith("beeverforge/") && !ofJobs.has(it));
      return existing([...others.filter((branch) => branch === head), ...usual, ...others]) ?? null;
    },

    savePullRequest: async (draft) => ({ number: await savePullRequest(db, name, draft), url: null }),

    async readPullRequest({ branch, baseBranch, head }) {
      const pull = await findPullRequest(db, name, branch);
      if (!pull) return { state: "absent" };
      const tip = (await mirror.branches()).get(baseBranch);
      const commit = tip && ((await mirror.landingOf(head, tip)) ?? (await landed(pull.landings, tip)));
      if (commit) return { state: "merged", commit };
      return pull.closed ? { state: "closed" } : { state: "open", changesRequestedBy: [] };
    },

    closePullRequest: (branch) => closePullRequest(db, name, branch),

    async merge({ branch, baseBranch, head, base, message }) {
      if ((await mirror.branches()).get(branch) !== head) return "moved";
      const commit = await landing(base, head, message);
      await addLanding(db, name, branch, commit);
      return (await advance(baseBranch, { what: "merge", base, commit, known: head })) ? "sent" : "moved";
    },

    async commitFile(branch, tip, change) {
      const commit = await commitFile(mirror.dir, tip, change, await committerOf(context));
      return advance(branch, { what: "commit", base: tip, commit, known: tip });
    },

    deployments: async () => [],
  };
}
