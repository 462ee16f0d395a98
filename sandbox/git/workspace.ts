import type { Readable } from "node:stream";
import type { BoxSpec } from "../../core/contracts/box.ts";
import { limits } from "../../core/contracts/limits.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { type Shell, succeed } from "../shell.ts";

/**
 * A box's code. `tree` is the clone that commands work in. It borrows its objects from `store`, a git
 * directory that they are not given. Snapshots use only the store, so nothing that a command does to
 * `.git` (hooks, config, branches, deleting it) has any part in them.
 */
export interface Workspace {
  shell: Shell;
  tree: string;
  store: string;
}

// These scripts also run in a project's own image, so they use nothing but sh, coreutils and git.

/** Lets `git diff main` and `git diff origin/main` work. A box is no worse off if it fails. */
const nameBaseFunction = `name_base() {
  [ -z "$1" ] || {
    echo "update refs/remotes/origin/$1 $2"
    [ "$1" = work ] || echo "update refs/heads/$1 $2"
  } | git -c core.hooksPath=/dev/null update-ref --stdin 2>/dev/null || :
}`;

const checkOutScript = `
set -e
cd "$1"
if [ ! -d .git ]; then
  git init -q
  mkdir -p "$2/refs" "$2/objects/pack"
  cp .git/HEAD .git/config "$2"
  echo "$2/objects" >.git/objects/info/alternates
fi
[ -z "$4" ] || git --git-dir="$2" index-pack --stdin >/dev/null
switch() { git -c core.hooksPath=/dev/null checkout -q -B work "$@"; }
switch "$3" 2>/dev/null || { switch "$3" -f; echo overwritten; }
cp -p .git/index "$2/index"
${nameBaseFunction}
name_base "$5" "$6"
`;

const workspaceGone = 44;

// Plumbing instead of `git add`, which would run `git status` in submodules, under their own config.
const snapshotScript = `
set -e
[ -d "$2" ] && cd "$1" || exit ${workspaceGone}
export GIT_DIR="$2" GIT_WORK_TREE="$1" GIT_INDEX_FILE="$2/index.$$"
list="$2/list.$$"
trap 'rm -f "$GIT_INDEX_FILE" "$list"' EXIT
# With its time kept, git still notices a file that changed within the second of its checkout.
cp -p "$2/index" "$GIT_INDEX_FILE"
git diff-files -z --name-only --diff-filter=D --ignore-submodules=dirty >"$list"
[ ! -s "$list" ] || git update-index -z --force-remove --stdin <"$list"
git ls-files -z --modified --others --exclude-standard >"$list"
# Large files are streamed, which keeps git within the box's memory.
[ ! -s "$list" ] || git -c core.bigFileThreshold=16m update-index -z --add --replace --stdin <"$list"
tree=$(git write-tree)
`;

const markScript = `${snapshotScript}
mv "$GIT_INDEX_FILE" "$2/index"
echo "$tree" >"$2/prepared-tree"
`;

// The workspace's own git is told to overlook them, so that an agent finds a clean status.
const hideScript = `
set -e
cd "$1"; shift
git ls-files -z -- "$@" | git update-index -z --skip-worktree --stdin || true
rm -rf -- "$@"
`;

const collectScript = `${snapshotScript}
original=$(git rev-parse "$3^{tree}")
prepared=$original
[ ! -f "$2/prepared-tree" ] || read -r prepared <"$2/prepared-tree"
if [ "$prepared" != "$original" ]; then
  git read-tree "$original"
  # Where setup edited tracked files, its lines are left out if they can be told from the command's.
  if [ -z "$(git diff-tree -r --diff-filter=M "$original" "$prepared")" ] ||
    ! git diff-tree -r -p --binary "$prepared" "$tree" | git apply --cached --3way --whitespace=nowarn >/dev/null 2>&1
  then
    git diff-tree -r --no-renames "$prepared" "$tree" >"$list"
    rm "$GIT_INDEX_FILE"
    git read-tree "$original"
    # Of ":MODE MODE ID ID STATUS<tab>PATH", this keeps the new mode, the new id and the path.
    cut -b 9-15,57-96,99- "$list" | git update-index --index-info
  fi
  tree=$(git write-tree)
fi
[ "$tree" != "$original" ] || exit 0
work=$(git commit-tree -p "$3" -m "Work from a box" "$tree")
printf '# v2 git bundle\\n-%s \\n%s refs/heads/work\\n\\n' "$3" "$work"
printf '%s\\n^%s\\n' "$work" "$3" | git pack-objects -q --revs --thin --stdout
`;

/**
 * Moves the workspace to a commit, whose objects are in the store or in `pack`. What an earlier `setup`
 * changed is kept where it can be; `overwritten` says that it could not.
 */
export async function checkOut(
  { shell, tree, store }: Workspace,
  commit: string,
  pack?: Readable,
  { baseBranch = "", base = "" }: Partial<BoxSpec> = {},
): Promise<{ overwritten: boolean }> {
  const result = await shell(
    checkOutScript,
    [tree, store, commit, pack ? "pack" : "", baseBranch, base],
    pack,
  );
  return { overwritten: succeed(result, `check out ${commit}`).length > 0 };
}

/** For a workspace that needs no `checkOut`, which does this too. */
export async function nameBase({ shell, tree }: Workspace, { baseBranch, base }: BoxSpec): Promise<void> {
  if (baseBranch)
    await shell(`${nameBaseFunction}; cd "$1" && name_base "$2" "$3"`, [tree, baseBranch, base]);
}

/** Takes `hidden` out, and notes what the workspace then holds, so that it does not count as a command's work. */
export async function markPrepared({ shell, tree, store }: Workspace, hidden: string[] = []): Promise<void> {
  if (hidden.length > 0) succeed(await shell(hideScript, [tree, ...hidden]), `take out ${hidden.join(", ")}`);
  succeed(await shell(markScript, [tree, store]), "record what setup left in the workspace");
}

/** What changed since the preparation, as a bundle of one commit on top of `commit`. Null if nothing. */
export async function collectWork({ shell, tree, store }: Workspace, commit: string): Promise<Buffer | null> {
  const result = await shell(collectScript, [tree, store, commit]);
  if (result.code === workspaceGone) {
    throw new Refusal("not_found", "The box's workspace is gone.", "Run the pass again.");
  }
  if (result.stdout.length > limits.workBytes) {
    throw new Refusal(
      "too_large",
      `The changes in the box are over the limit of ${limits.workBytes / 1024 / 1024} MB.`,
      "List build output and downloads in .gitignore, and keep large files out of the repository.",
    );
  }
  // Git's own failure, such as a file that it may not read, would only happen again.
  if (result.code === 128 && !/No space left|quota exceeded|out of memory/i.test(result.stderr)) {
    throw new Refusal(
      "conflict",
      `Git could not commit the work in the box: ${result.stderr}`,
      "Run the pass again.",
    );
  }
  const bundle = succeed(result, "commit the work in the box");
  return bundle.length > 0 ? bundle : null;
}
