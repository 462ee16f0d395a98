import fc from "fast-check";

// Random sessions of an agent with git, and what plain git makes of them.

export const startingFiles = {
  ".gitignore": "deps/\n*.log\n",
  "a.txt": "a\n",
  "b.txt": "b\n",
  "src/c.txt": "c\n",
  "src/d.txt": "d\n",
};
export const setup = "mkdir -p deps; echo dependency >deps/one; echo output >setup.log";

const paths = [
  "a.txt",
  "b.txt",
  "src/c.txt",
  "new.txt",
  "src/new file",
  "docs/é.md",
  "sample.log",
  "web/page",
];
const put = (path, n) => `mkdir -p "$(dirname '${path}')"; echo 'line ${n}' >>'${path}'`;
const commit = "git add -A && git commit -qm step";

/** These lose nothing, so after them alone nothing may be named. */
const ordinary = {
  write: put,
  remove: (path) => `rm -f '${path}'`,
  move: (path, n) => `git mv '${path}' moved-${n}`,
  chmod: (path) => `chmod +x '${path}'`,
  link: (path, n) => `ln -s '${path}' link-${n}`,
  add: (path) => `git add '${path}'`,
  intend: (path, n) => `${put(path, n)}; git add -N '${path}'`,
  commit: () => commit,
  amend: () => "git commit -q --amend -m again",
  branch: (_, n) => `git checkout -qb branch-${n}`,
  detach: () => "git checkout -q --detach",
  ignore: (path) => `echo '/${path}' >>.gitignore`,
  untrack: (path) => `echo '/${path}' >>.gitignore; git rm -qf --cached '${path}'`,
  exclude: (path, n) => `echo '/${path}' >>.git/info/exclude; ${put(path, n)}`,
  excludeGlobally: (path, n) =>
    `echo '/${path}' >>"$HOME/excludes"; git config --global core.excludesFile "$HOME/excludes"; ${put(path, n)}`,
  stashAndPop: (path, n) => `${put(path, n)}; git stash -qu && git stash pop -q`,
  reset: () => "git reset -q --hard",
  collectGarbage: () => "git gc -q",
};

const risky = {
  force: (path, n) => `${put(path, n)}; git add -f '${path}'`,
  forceAll: () => "git add -f .",
  clobberIgnores: () => "echo '*.tmp' >.gitignore",
  stash: (path, n) => `${put(path, n)}; git stash -qu`,
  pop: () => "git stash pop -q",
  commitAside: (path, n) =>
    `git checkout -qb aside-${n} && { ${put(path, n)}; ${commit}; git checkout -q -; }`,
  switchBack: () => "git checkout -q work",
  merge: () => `git merge -q "$(git for-each-ref --count=1 --format='%(refname)' refs/heads)"`,
  rebase: () => `git rebase -q "$(git for-each-ref --count=1 --format='%(refname)' refs/heads)"`,
  scaffold: (_, n) => `git init -q web; ${put("web/page", n)}`,
  scaffoldAndCommit: (_, n) => `git init -q web; ${put("web/page", n)}; (cd web; ${commit})`,
  worktree: (path, n) =>
    `git worktree add -q --detach "$HOME/tree-${n}" && (cd "$HOME/tree-${n}"; ${put(path, n)})`,
  stagedMode: (path) => `git update-index --chmod=+x '${path}'`,
  noFileMode: () => "git config core.fileMode false",
  assume: (path, n) => `git update-index --assume-unchanged '${path}'; ${put(path, n)}`,
  skip: (path, n) => `git update-index --skip-worktree '${path}'; ${put(path, n)}`,
  startAgain: () => "rm -rf .git; git init -q",
};

const operations = { ...ordinary, ...risky };
const sessionsOf = (names) =>
  fc.array(fc.tuple(fc.constantFrom(...names), fc.constantFrom(...paths)), {
    minLength: 3,
    maxLength: 10,
    size: "max",
  });

export const sessions = sessionsOf([...Object.keys(operations), "write", "write", "commit"]);
export const ordinarySessions = sessionsOf([...Object.keys(ordinary), "write", "write"]);

/** An operation that git refuses is simply not done. */
export const scriptOf = (session) =>
  session.map(([name, path], n) => `{ ${operations[name](path, n)}; } >/dev/null 2>&1`).join("\n");

/**
 * Prints the files that `git add -A && git commit` would commit, and leaves the workspace as it is. Git refuses to add a
 * repository that has no commit, so that one counts as a folder.
 */
export const plainGit = `(set -e; copy=$(mktemp -d); cp -a . "$copy"; cd "$copy"
[ ! -d web/.git ] || git -C web rev-parse -q --verify HEAD >/dev/null || rm -rf web/.git
git add -A 2>/dev/null; git ls-tree -r -z "$(git write-tree)"; rm -rf "$copy")`;

/** The paths at which two listings of `git ls-tree -r -z` differ. */
export function differences(one, other) {
  const [left, right] = [one, other].map((listing) => listing.split("\0").filter(Boolean));
  const odd = [...left.filter((it) => !right.includes(it)), ...right.filter((it) => !left.includes(it))];
  return [...new Set(odd.map((entry) => entry.split("\t")[1]))];
}

export const isNamed = (path, names) =>
  names.some((name) => name === path || (name.endsWith("/") && `${path}/`.startsWith(name)));
