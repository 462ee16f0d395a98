import type { Readable } from "node:stream";
import { succeed } from "../shell.ts";
import { collect } from "./work/collect.ts";
import { recordPreparation } from "./work/preparation.ts";
import { orDiskAlone, type Workspace, withView } from "./work/view.ts";

// These scripts also run in a project's own image, so they use nothing but sh, coreutils and git.

const removeScript = 'cd "$1" && shift && rm -rf -- "$@"';

// Hidden files are marked skip-worktree, so that the agent finds a clean status.
const overlookScript = `
cd "$1" && shift || exit
git -c core.fsmonitor= ls-files -z -- "$@" |
  git -c core.fsmonitor= -c core.hooksPath=/dev/null update-index -z --skip-worktree --stdin || true
`;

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
 * Returns null if nothing changed and nothing was left out. The bundle waits in the sandbox's `folder` until the stream is closed.
 */
export async function collectWork(
  workspace: Workspace,
  commit: string,
  folder: string,
): Promise<Readable | null> {
  let bundle = null as Readable | null;
  try {
    await orDiskAlone((theirs) =>
      withView(workspace, async (view) => {
        bundle = await collect(view, commit, folder, theirs);
      }),
    );
    return bundle;
  } catch (error) {
    // Closing the view may fail after the bundle was made.
    bundle?.destroy();
    throw error;
  }
}
