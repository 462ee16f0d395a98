import { sourceOf } from "../../adapters/git/bundles.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/check.ts";
import type { Pin } from "../../core/contracts/effect.ts";
import { gatesFor } from "../../core/policy/floor.ts";
import { remedyFor } from "../../core/policy/proof-remedies.ts";
import { boxSpec, describeEnding, withCredentials } from "../box-spec.ts";
import { knownSecrets } from "../effects/handler.ts";
import { gateCommand } from "../gate-command.ts";
import { readOutput } from "../output.ts";
import type { Services } from "../services.ts";
import type { Reporter } from "./progress.ts";

/** Runs a manifest's `setup` and all its gates on the base, in one box. */
export async function* prove(
  services: Services,
  { project, box, mirror }: ProjectPorts,
  { pin: { manifest, baseBranch }, base }: { pin: Pin; base: string },
  id: string,
  progress: Reporter,
): AsyncGenerator<Check> {
  const spec = boxSpec(project, manifest, { id, baseBranch, base, commit: base });
  const gates = gatesFor(manifest, Object.keys(manifest.components));
  const steps = [
    { name: "setup", command: "true", timeoutMs: 60_000, blocking: true },
    ...gates.map((gate) => ({ ...gate, name: `gate ${gate.name}` })),
  ];
  try {
    for (const [index, { name, command, timeoutMs, blocking }] of steps.entries()) {
      progress.doing(index === 0 ? "Preparing a box and running setup" : `Running the ${name}: ${command}`);
      const gate = gateCommand(String(index), command, timeoutMs);
      await box.start(spec, await withCredentials(services.vault, project, gate, "gate"), sourceOf(mirror));
      const output = box.follow(id, String(index), new AbortController().signal);
      const { ending, tail } = await readOutput(output, await knownSecrets(services), {
        line: (_, line) => progress.printed(line),
      });
      if (ending.end === "exited" && ending.code === 0) {
        yield { name, status: "ok", message: "It passes on the base." };
        continue;
      }
      const cause = ending.end === "box_failed" ? ending.message : describeEnding(ending);
      yield {
        name,
        status: blocking ? "failed" : "warning",
        message: `${cause.replace(/^its? /, (it) => `I${it.slice(1)}`)}\n${tail}`.trim(),
        ...remedyFor({
          project,
          ending,
          tail,
          command: ending.end === "setup_failed" ? ending.command : command,
        }),
      };
      if (index === 0) break;
    }
  } finally {
    await box.remove(id);
  }
}
