import { execFileSync } from "node:child_process";

/** Merges a pull request in the bare repository, as the forge's button would. */
export function mergeIn(repo, pulls, number) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Acme", "-c", "user.email=acme@example.com", ...args], {
      cwd: repo,
      encoding: "utf8",
    }).trim();
  const pull = pulls.get(String(number));
  const { branch, baseBranch, title } = pull;
  const tree = git("merge-tree", "--write-tree", baseBranch, branch);
  const commit = git("commit-tree", tree, "-p", baseBranch, "-p", branch, "-m", title);
  git("update-ref", `refs/heads/${baseBranch}`, commit);
  pulls.put(String(number), { ...pull, state: "merged" });
}

/** Pull requests as files, for a bare repository on this machine. People's comments are in the folder `said`. */
export function acmeForge(folder, { project, mirror }) {
  const [pulls, said, comments] = [folder("pulls"), folder("said"), folder("comments")];
  const find = (branch) => pulls.all().find((pull) => pull.branch === branch);
  const tip = (branch) =>
    execFileSync("git", ["for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`], {
      cwd: project.repo,
      encoding: "utf8",
    }).trim();

  return {
    remote: async () => ({ url: project.repo, pushOptions: [] }),
    defaultBranch: async () => "main",
    deployments: async () => [],

    async savePullRequest(draft) {
      const { number, state } = find(draft.branch) ?? { number: pulls.all().length + 1, state: "open" };
      pulls.put(String(number), { ...draft, number, state });
      return { number, url: `https://acme.example/pulls/${number}` };
    },

    async readPullRequest({ branch, baseBranch, head }) {
      const pull = find(branch);
      if (!pull) return { state: "absent" };
      const commit = await mirror.landingOf(head, (await mirror.branches()).get(baseBranch));
      if (commit) return { state: "merged", commit };
      return pull.state === "closed" ? { state: "closed" } : { state: "open", changesRequestedBy: [] };
    },

    async closePullRequest(branch) {
      const pull = find(branch);
      if (pull?.state === "open") pulls.put(String(pull.number), { ...pull, state: "closed" });
    },

    async merge({ branch, baseBranch, head, base }) {
      if (tip(branch) !== head || tip(baseBranch) !== base) return "moved";
      mergeIn(project.repo, pulls, find(branch).number);
      return "sent";
    },

    site: {
      recentPulls: async () =>
        new Map(pulls.all().map((it) => [it.number, `${it.state} ${said.all().length}`])),
      async glance(number) {
        const { state, branch } = pulls.get(String(number));
        return { state, head: tip(branch) };
      },
      discussion: async (number) => ({
        feedback: said
          .all()
          .filter(({ pull }) => pull === number)
          .map(({ pull: _, ...comment }) => comment),
        approvedBy: [],
        changesRequestedBy: [],
      }),
      comment: async (number, key, body) => comments.put(`pull ${number} ${key}`, { number, body }),
      identity: async () => project.repo,
      check: async () => [],
    },
  };
}
