import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";

export const MANIFEST = ".beeverforge/project.yaml";

const env = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "Tester",
  GIT_AUTHOR_EMAIL: "tester@example.test",
  GIT_COMMITTER_NAME: "Tester",
  GIT_COMMITTER_EMAIL: "tester@example.test",
};

/** A person's handle on a repository. */
export function repositoryAt(path, moreEnv = {}) {
  const git = (...args) =>
    execFileSync("git", ["-C", path, ...args], {
      env: { ...env, ...moreEnv },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const write = (files) => {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      const isRaw = typeof content === "string" || Buffer.isBuffer(content);
      writeFileSync(join(path, name), isRaw ? content : stringify(content));
    }
  };
  return {
    path,
    git,
    /** An object is written as YAML. */
    write,
    commit(files, message = "A person's commit") {
      write(files);
      git("add", "--all");
      git("commit", "--quiet", "--allow-empty", "--message", message);
      return git("rev-parse", "HEAD");
    },
    tip: (ref = "main") => git("rev-parse", `${ref}^{commit}`),
    /** A file as `ref` has it, or null. */
    show: (name, ref = "main") => (git("ls-tree", ref, name) ? git("show", `${ref}:${name}`) : null),
    onDisk: (name) => (existsSync(join(path, name)) ? readFileSync(join(path, name), "utf8") : null),
    branches: () => git("for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n"),
    tags: () => git("tag", "--list").split("\n").filter(Boolean),
    /** The merges on main's own line. */
    merges: () => git("log", "--first-parent", "--merges", "--format=%s", "main").split("\n").filter(Boolean),
  };
}

/** A working repository with one commit on main. */
export function createRepository(path, files) {
  mkdirSync(path, { recursive: true });
  const repository = repositoryAt(path);
  repository.git("init", "--quiet", "--initial-branch=main");
  repository.commit(files, "Start");
  return repository;
}
