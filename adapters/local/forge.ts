import { isRemoteAddress } from "../../core/formats/repository-address.ts";
import type { Forge, Remote } from "../../core/ports/forge.ts";
import { closePullRequest, findPullRequest, savePullRequest } from "../../db/providers/pull-requests.ts";
import { commitFile } from "../git/commit-file.ts";
import { commitTree } from "../git/commits.ts";
import type { ProjectContext } from "../registry.ts";
import {
  checkoutOf,
  commitInCheckout,
  hasWorkingTree,
  mergeInCheckout,
  upstreamDefault,
} from "./checkout.ts";

// A working tree's hooks may be tracked files, which a job can write. A bare repository's are its owner's.
const WITHOUT_HOOKS =
  "--receive-pack=git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c receive.denyCurrentBranch=refuse receive-pack";

/** Plain git: pull requests are rows in Postgres, and a merge is a merge commit on the base branch. */
export function localForge({ db, project, mirror, patienceMs }: ProjectContext): Forge {
  const { name, repo } = project;
  const remote = (): Remote => ({
    url: repo,
    pushOptions: hasWorkingTree(repo) ? [WITHOUT_HOOKS] : [],
    patienceMs: isRemoteAddress(repo) ? patienceMs : undefined,
  });

  return {
    remote: async () => remote(),

    async defaultBranch() {
      const branches = await mirror.branches();
      const usual = ["main", "master"];
      const existing = (names: (string | null)[]): string | undefined =>
        names.find((it): it is string => it !== null && branches.has(it));
      // In a working tree HEAD is only what somebody has checked out today, so there it counts last.
      const settled = hasWorkingTree(repo) ? existing([await upstreamDefault(repo), ...usual]) : undefined;
      const others = [...branches.keys()].filter((branch) => !branch.startsWith("beeverforge/"));
      if (settled) return settled;
      const head = await mirror.remoteHead(remote());
      return existing([...others.filter((branch) => branch === head), ...usual, ...others]) ?? null;
    },

    savePullRequest: async (draft) => ({ number: await savePullRequest(db, name, draft), url: null }),

    async readPullRequest({ branch, baseBranch, head }) {
      const pull = await findPullRequest(db, name, branch);
      if (!pull) return { state: "absent" };
      const tip = (await mirror.branches()).get(baseBranch);
      const commit = tip && (await mirror.landingOf(head, tip));
      if (commit) return { state: "merged", commit };
      return pull.closed ? { state: "closed" } : { state: "open", changesRequestedBy: [] };
    },

    closePullRequest: (branch) => closePullRequest(db, name, branch),

    async merge({ branch, baseBranch, head, base, message }) {
      if ((await mirror.branches()).get(branch) !== head) return "moved";
      const folder = await checkoutOf(repo, baseBranch);
      const merged = folder
        ? await mergeInCheckout(folder, base, head, message)
        : await mirror.push(
            remote(),
            await commitTree(mirror.dir, head, [base, head], message),
            `refs/heads/${baseBranch}`,
            base,
          );
      return merged ? "sent" : "moved";
    },

    async commitFile(branch, tip, change) {
      const folder = await checkoutOf(repo, branch);
      if (folder) return commitInCheckout(folder, tip, change);
      return mirror.push(remote(), await commitFile(mirror.dir, tip, change), `refs/heads/${branch}`, tip);
    },

    deployments: async () => [],
  };
}
