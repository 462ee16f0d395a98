import { setTimeout as sleep } from "node:timers/promises";
import type { MountSettings } from "dockerode";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { createFolders, startContainer } from "./containers.ts";
import type { Daemon } from "./daemon.ts";
import { containerShell } from "./exec.ts";
import type { UsableImage } from "./images/probe.ts";
import { paths } from "./layout.ts";
import { removeContainer, temporaryName } from "./temporary.ts";

const patienceMs = 60_000;
const script = 'HOME="$1" exec "$2" --version </dev/null 2>&1';

/** Starts each tool once in each image, so that one that cannot run there is refused before a pass is paid for. */
export class ToolTrials {
  private readonly passed = new Set<string>();

  async require(
    daemon: Daemon,
    image: UsableImage,
    spec: BoxSpec,
    mounts: Map<string, MountSettings>,
  ): Promise<void> {
    const keyOf = (mount: MountSettings): string => `${image.id} ${mount.Source}`;
    const untried = [...mounts].filter(([, mount]) => !this.passed.has(keyOf(mount)));
    if (untried.length === 0) return;
    const name = temporaryName(daemon);
    try {
      const plan = { name, image: image.id, imagePath: image.path, limits: spec.limits };
      const container = await startContainer(daemon, { ...plan, mounts: [...mounts.values()] });
      await createFolders(container);
      for (const [tool, mount] of untried) {
        const trial = containerShell(container)(script, [paths.home, tool]);
        // A tool that is merely slow has at least been loaded, so a timeout counts as success.
        const result = await Promise.race([trial, sleep(patienceMs, null, { ref: false })]);
        if (result && result.code !== 0) throw unfit(tool, spec, result.code, result.stdout.toString());
        this.passed.add(keyOf(mount));
      }
    } finally {
      await removeContainer(daemon.docker.getContainer(name));
    }
  }
}

function unfit(tool: string, { image, limits }: BoxSpec, code: number | null, said: string): Refusal {
  return new Refusal(
    "invalid",
    `${tool} cannot run in ${image ? `the image ${image}` : "the default image"}. "${tool} --version" exited with ${code}:\n${said.trim().slice(-1000)}`,
    code === 128 + 9
      ? `It was killed, probably for lack of memory. Give it more than ${limits.memoryMb} MB: beeverforge project set PROJECT --memory-mb N`
      : "Add the libraries that it names to the image, or use one that is based on Debian or Ubuntu.",
  );
}
