import { sourceOf } from "../../adapters/git/bundles.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import type { Pin } from "../../core/contracts/jobs/effect.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { commandNeeds, type Need } from "../../core/formats/command-needs.ts";
import { describeEnding } from "../../core/formats/endings.ts";
import { commandOf } from "../boxes/gate-command.ts";
import { readOutput } from "../boxes/output.ts";
import { boxSpec, withCredentials } from "../boxes/spec.ts";
import type { WorkerServices } from "../services.ts";

const NAME = "agent";
const LOOKUP_MS = 60_000;

/** Takes pairs of a kind and a path, and prints the paths that are missing. It runs none of them. */
const LOOKUP = `while [ $# -gt 0 ]; do
  case $2 in "~/"*) path=$HOME/\${2#"~/"} ;; *) path=$2 ;; esac
  case $1:$path in
    file:*) test -e "$path" || test -e "$path.js" ;;
    */*) test -f "$path" && test -x "$path" ;;
    *) command -v "$path" >/dev/null ;;
  esac || printf '%s\\n' "$2"
  shift 2
done`;

async function missingIn(
  { vault }: WorkerServices,
  ports: ProjectPorts,
  spec: BoxSpec,
  needs: Need[],
): Promise<string[]> {
  const { box, project } = ports;
  const lookup = commandOf(
    "0",
    ["sh", "-c", LOOKUP, "sh", ...needs.flatMap(({ kind, path }) => [kind, path])],
    LOOKUP_MS,
  );
  const missing: string[] = [];
  try {
    await box.start(spec, await withCredentials(vault, project, lookup, "agent"), sourceOf(ports));
    const { ending } = await readOutput(box.follow(spec.id, lookup.key, new AbortController().signal), [], {
      stdout(line) {
        missing.push(line);
        return null;
      },
    });
    if (ending.end === "exited") return missing;
    if ("remedy" in ending) throw new Refusal("unavailable", ending.message, ending.remedy);
    throw new Refusal(
      "unavailable",
      `The agent's command could not be looked for, since ${describeEnding(ending)}.`,
      `To see more, run: beeverforge doctor ${project.name} --prove`,
    );
  } finally {
    await box.remove(spec.id);
  }
}

function checkOf(project: Project, command: string, missing: string[]): Check {
  const needs = commandNeeds(command);
  if (!needs)
    return {
      name: NAME,
      status: "warning",
      message: "Its command was not checked, since only running it would tell which program it starts.",
      remedy: "To have it checked, put it into a script and name that.",
    };
  const paths = [...new Set(needs.flat().map(({ path }) => path))];
  const lacking = paths.filter((path) => missing.includes(path));
  if (lacking.length === 0)
    return { name: NAME, status: "ok", message: `A box has what its command names: ${paths.join(", ")}.` };
  const install = project.box === "process" ? "on the factory's machine" : "in the image";
  const option = command === project.command ? "--command COMMAND" : "--role ROLE";
  return {
    name: NAME,
    // A later command may be a fallback, or run what an earlier one installs.
    status:
      needs[0]?.some(({ path }) => missing.includes(path)) && !command.includes("||") ? "failed" : "warning",
    message: `Its command needs ${lacking.join(", ")}, which a box does not have or cannot run.`,
    remedy: `Install it ${install} or under setup in the manifest, or correct it with: beeverforge project set ${project.name} ${option}`,
  };
}

/** Whether a box has what each role's own command starts. The other harnesses bring their programs along. */
export async function commandChecks(
  services: WorkerServices,
  ports: ProjectPorts,
  { pin: { manifest, baseBranch }, base }: { pin: Pin; base: string },
  id: string,
): Promise<Check[]> {
  const agents = Object.values(ports.agents).map(({ settings }) => settings);
  const commands = [
    ...new Set(agents.flatMap(({ harness, command }) => (harness === "command" && command) || [])),
  ];
  const needs = commands.flatMap((command) => commandNeeds(command)?.flat() ?? []);
  const spec = boxSpec(ports.project, manifest, { id, baseBranch, base, commit: base });
  const bare = { ...spec, setup: [], afterCheckout: [], services: {} };
  let missing = needs.length > 0 ? await missingIn(services, ports, bare, needs) : [];
  // Setup can take minutes, so it runs only if it might install what is missing.
  if (missing.length > 0 && spec.setup.length + spec.afterCheckout.length > 0)
    missing = await missingIn(services, ports, { ...spec, id: `${id}-setup` }, needs);
  return commands.map((command) => checkOf(ports.project, command, missing));
}
