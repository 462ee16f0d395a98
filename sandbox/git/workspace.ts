import type { Readable } from "node:stream";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { succeed } from "../shell.ts";
import { collect } from "./work/collect.ts";
import { recordPreparation } from "./work/preparation.ts";
import { orDiskAlone, type Workspace, withView } from "./work/view.ts";

// These scripts also run in a project's own image, so they use nothing but sh, coreutils and git.

/** Lets `git diff main` and `git diff origin/main` work. A failure is harmless. */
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

const removeScript = 'cd "$1" && shift && rm -rf -- "$@"';

// Hidden files are marked skip-worktree, so that the agent finds a clean status.
const overlookScript = `
cd "$1" && shift || exit
git -c core.fsmonitor= ls-files -z -- "$@" |
  git -c core.fsmonitor= -c core.hooksPath=/dev/null update-index -z --skip-worktree --stdin || true
`;

/**
 * Moves the workspace to a commit, whose objects are in the store or in `pack`. What an earlier `setup`
 * changed is kept where it can be. Returns true if it had to be overwritten.
 */
export async function checkOut(
  { shell, tree, store }: Workspace,
  commit: string,
  pack?: Readable,
  { baseBranch = "", base = "" }: Partial<BoxSpec> = {},
): Promise<boolean> {
  const result = await shell(
    checkOutScript,
    [tree, store, commit, pack ? "pack" : "", baseBranch, base],
    pack,
  );
  return succeed(result, `check out ${commit}`).length > 0;
}

/** Creates the base branch's refs in a workspace that needs no `checkOut`, which also creates them. */
export async function nameBase({ shell, tree }: Workspace, { baseBranch, base }: BoxSpec): Promise<void> {
  if (baseBranch)
    await shell(`${nameBaseFunction}; cd "$1" && name_base "$2" "$3"`, [tree, baseBranch, base]);
}

/** Removes the `hidden` paths, and records the workspace's state, so that it does not count as a command's work. */
export async function markPrepared(workspace: Workspace, hidden: string[] = []): Promise<void> {
  const onHidden = async (script: string): Promise<void> => {
    if (hidden.length === 0) return;
    succeed(await workspace.shell(script, [workspace.tree, ...hidden]), `take out ${hidden.join(", ")}`);
  };
  await onHidden(removeScript);
  await orDiskAlone((theirs) => withView(workspace, (view) => recordPreparation(view, theirs)));
  await onHidden(overlookScript);
}

/**
 * Bundles what changed since the preparation as one commit on top of `commit`. Its message lists what was left out.
 * Returns null if nothing changed and nothing was left out.
 */
export function collectWork(workspace: Workspace, commit: string): Promise<Buffer | null> {
  return orDiskAlone((theirs) => withView(workspace, (view) => collect(view, commit, theirs)));
}
