import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_DEFAULT_REF_FORMAT: "files",
  GIT_AUTHOR_NAME: "GitHub",
  GIT_AUTHOR_EMAIL: "github@example.test",
  GIT_COMMITTER_NAME: "GitHub",
  GIT_COMMITTER_EMAIL: "github@example.test",
};

/** Makes a bare repository, and gives what GitHub does inside one. Needs git 2.38. */
export function createBare(path) {
  const run = (args, input) =>
    execFileSync("git", ["--git-dir", path, ...args], {
      env: GIT_ENV,
      encoding: "utf8",
      stdio: "pipe",
      input,
    });
  const git = (...args) => run(args).trim();
  const lines = (...args) => run(args).split("\n").filter(Boolean);
  /** For the commands that say "no" by exiting with 1. */
  const ask = (...args) => {
    try {
      return git(...args);
    } catch (error) {
      if (error.status === 1) return null;
      throw error;
    }
  };
  const commit = (tree, parents, message) =>
    run(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], message).trim();
  const combine = (ours, theirs, parents, message) => {
    const tree = ask("merge-tree", "--write-tree", ours, theirs);
    return tree && commit(tree, parents, message);
  };

  git("init", "--quiet", "--bare", "--initial-branch=main");
  git("config", "receive.autogc", "false");
  return {
    path,
    git,
    lines,
    resolve: (ref) => ask("rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`),
    contains: (tip, commit) => ask("merge-base", "--is-ancestor", commit, tip) !== null,
    /** From the files, which are never packed: starting git for every request would be slow. */
    branches() {
      const heads = join(path, "refs/heads");
      for (let tries = 1; ; tries++) {
        try {
          const files = readdirSync(heads, { recursive: true, withFileTypes: true })
            .filter((entry) => entry.isFile() && !entry.name.endsWith(".lock"))
            .map((entry) => join(entry.parentPath, entry.name));
          return new Map(files.map((file) => [relative(heads, file), readFileSync(file, "utf8").trim()]));
        } catch (error) {
          // A push has deleted a branch, or its folder, meanwhile.
          if (error.code !== "ENOENT" || tries === 5) throw error;
        }
      }
    },
    // The three merge methods move no ref. Each returns the base's next tip, or null for a conflict.
    merge: (base, head, message) => combine(base, head, [base, head], message),
    squash: (base, head, message) => combine(base, head, [base], message),
    rebase: (base, head) =>
      lines("rev-list", "--reverse", "--topo-order", "--no-merges", `${base}..${head}`).reduce(
        (tip, pick) => {
          // The tip's tree on the pick's parent makes that parent the merge base, as in a cherry-pick.
          const standIn = tip && commit(`${tip}^{tree}`, [`${pick}^`], "Stand-in");
          return standIn && combine(standIn, pick, [tip], git("log", "-1", "--format=%B", pick));
        },
        base,
      ),
  };
}
