import type { BoxSpec, Command, Ending } from "../core/contracts/box.ts";
import type { Manifest } from "../core/contracts/manifest.ts";
import type { Project } from "../core/contracts/project.ts";

/** A box for the factory's own checks: no agent's tools, and no way past a failed `setup`. */
export function boxSpec(
  project: Project,
  manifest: Manifest,
  at: Pick<BoxSpec, "id" | "baseBranch" | "base" | "commit">,
): BoxSpec {
  const { name, image, cpus, memoryMb, processes, network, hosts, services } = project;
  return {
    ...at,
    project: name,
    image,
    setup: manifest.setup,
    afterCheckout: manifest.after_checkout,
    tolerateSetupFailure: false,
    tools: [],
    network: { mode: network, hosts },
    services,
    limits: { cpus, memoryMb, processes },
  };
}

/** One of the manifest's commands. Its two streams are joined, to keep their order, unless one is parsed. */
export function shellCommand(key: string, script: string, timeoutMs: number, joinStreams = true): Command {
  const argv = ["sh", "-ec", joinStreams ? `exec 2>&1; ${script}` : script];
  return { key, argv, stdin: "", env: {}, timeoutMs, silenceMs: null };
}

/** Gates share a box. So the first notes the tracked files, and each later one gets them back as they were. */
const RESTORE_TRACKED = `(export GIT_INDEX_FILE=.git/before-gates; if [ -f $GIT_INDEX_FILE ]; then git diff-files -z --name-only | git checkout-index -f -z --stdin; else cp -p .git/index $GIT_INDEX_FILE; git add -u; fi)`;

export const gateCommand = (key: string, script: string, timeoutMs: number): Command =>
  shellCommand(key, `${RESTORE_TRACKED}; ${script}`, timeoutMs);

export const isMissingProgram = (ending: Ending): boolean =>
  ending.end === "exited" && (ending.code === 126 || ending.code === 127);

export function describeEnding(ending: Ending): string {
  switch (ending.end) {
    case "exited":
      return `it exited with status ${ending.code}`;
    case "timed_out":
      return "it ran past its time limit";
    case "silent":
      return "it printed nothing for too long";
    case "killed":
      return "it was stopped";
    case "setup_failed":
      return `"${ending.command}" failed`;
    case "box_failed":
      return `${ending.message}\n${ending.remedy}`;
    default:
      return "its box was lost";
  }
}
