import type { PreviewableJob } from "../../core/contracts/previews.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { describeEnding } from "../../core/formats/endings.ts";
import { strictShell } from "../../core/formats/strict-shell.ts";
import type { Box, BoxServers } from "../../core/ports/box.ts";
import { launchCommand } from "../boxes/command.ts";
import { commandOf } from "../boxes/gate-command.ts";
import type { Ran } from "../boxes/output.ts";
import { boxSpec } from "../boxes/spec.ts";
import { restoreWork } from "../effects/commits.ts";
import type { ProjectServices } from "../services.ts";

/** The box of a preview that nobody stops is still ended at last. */
const LONGEST_MS = 24 * 3_600_000;

export function serversOf({ servers }: Box): BoxServers {
  if (servers) return servers;
  const remedy = "Use container boxes, or take preview out of the manifest.";
  throw new Refusal("invalid", "The project's kind of box cannot run a preview.", remedy);
}

/** Runs `preview.command` on a commit, in a fresh box. Like an agent's, that box gets none of the project's credentials. */
export async function startServer(
  context: ProjectServices & { job: PreviewableJob },
  at: { box: string; key: string; commit: string },
  env: Record<string, string> = {},
): Promise<"launched"> {
  const { project, job } = context;
  const { manifest } = job.pin;
  const { command, port, timeout_minutes } = manifest.preview;
  serversOf(context.box);
  await restoreWork(context, at.commit);
  const spec = boxSpec(project, manifest, {
    id: at.box,
    baseBranch: job.baseBranch,
    base: job.base,
    commit: at.commit,
  });
  const server = {
    ...commandOf(at.key, strictShell(command, "exec 2>&1"), LONGEST_MS),
    // Servers that read HOST then stay off the machine's network.
    env: { HOST: manifest.env.HOST ?? "127.0.0.1", ...env },
    serves: { port, answerMs: Math.ceil(timeout_minutes * 60_000) },
  };
  return launchCommand(context, { ...spec, disposable: true, inbound: true }, server, "agent");
}

/** Why a server is not running, as the end of a sentence and a remedy. */
export function whyServerEnded({ ending }: Ran): string {
  const why = describeEnding(ending);
  if (ending.end !== "exited") return why.includes("\n") ? why : `${why}.`;
  if (ending.outOfMemory) return "its server ran out of memory.\nRaise the project's memory limit.";
  const remedy =
    ending.code === 0 ? "preview.command has to keep running in the foreground." : "Its log may say why.";
  return `${why}.\n${remedy}`;
}
