import type { Command } from "../core/contracts/box.ts";

/** One of the manifest's commands. Its two streams are joined, to keep their order, unless one is parsed. */
export function shellCommand(key: string, script: string, timeoutMs: number, joinStreams = true): Command {
  const argv = ["sh", "-ec", joinStreams ? `exec 2>&1; ${script}` : script];
  return { key, argv, stdin: "", env: {}, timeoutMs, silenceMs: null };
}

/** Gates share a box. So the first notes the tracked files, and each later one gets them back as they were. */
const RESTORE_TRACKED = `(export GIT_INDEX_FILE=.git/before-gates; if [ -f $GIT_INDEX_FILE ]; then git diff-files -z --name-only | git checkout-index -f -z --stdin; else cp -p .git/index $GIT_INDEX_FILE; git add -u; fi)`;

export const gateCommand = (key: string, script: string, timeoutMs: number): Command =>
  shellCommand(key, `${RESTORE_TRACKED}; ${script}`, timeoutMs);
