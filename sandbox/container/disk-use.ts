import type { ContainerInfo, ContainerInspectOptions, MountSettings } from "dockerode";
import { foldersFunction, sumKilobytes } from "../disk-limit.ts";
import type { BoxRecord } from "../kind.ts";
import { boxName, imageLabel } from "./containers.ts";
import { type Daemon, unlessAbsent } from "./daemon.ts";
import { buildLabel } from "./firewall/bare-network.ts";
import { baseLabels } from "./images/base-cache.ts";
import { serviceName } from "./services.ts";
import { createTemporary, removeContainer, runToEnd } from "./temporary.ts";

/** Docker counts neither volumes nor files that are deleted but still open, such as pytest's captured output. */
const uncountedScript = `
PATH=/usr/bin:/bin:$PATH; ${foldersFunction}
[ $# = 0 ] || folders "$@"
for process in /proc/[0-9]*; do stat -L -c '%h %b %d:%i' "$process"/fd/* 2>/dev/null; done | sort -u |
  while read -r links blocks _; do [ "$links" != 0 ] || echo $((blocks / 2)); done`;

/** Lists the box and its services or, before those exist, its Dockerfile's step or the builder of its base. */
async function writersFor(daemon: Daemon, box: BoxRecord): Promise<ContainerInfo[]> {
  const running = await daemon.docker.listContainers();
  const { spec } = box;
  const owner = boxName(daemon, box);
  const names = [owner, ...Object.keys(spec.services ?? {}).map((name) => serviceName(owner, name))];
  const own = running.filter(({ Names }) => names.some((name) => Names.includes(`/${name}`)));
  if (own.length > 0) return own;
  const temporary = (labels: Record<string, string>): ContainerInfo[] =>
    running.filter(
      ({ Names, Labels }) =>
        Names.some((name) => name.startsWith(`/${daemon.prefix}.temporary.`)) &&
        Object.entries(labels).every(([name, value]) => Labels[name] === value),
    );
  const networks = temporary({ [buildLabel]: spec.project }).map(({ Id }) => `container:${Id}`);
  const steps = running.filter(({ HostConfig }) => networks.includes(HostConfig.NetworkMode));
  return [...steps, ...temporary(baseLabels(spec))];
}

/** The bytes that the containers of a box have written, anywhere. It stops counting above `enough`. */
export async function containerDiskUse(daemon: Daemon, box: BoxRecord, enough: number): Promise<number> {
  const writers = await writersFor(daemon, box);
  let bytes = 0;
  for (const { Id } of writers) {
    const info = await unlessAbsent(
      daemon.docker.getContainer(Id).inspect({ size: true } as ContainerInspectOptions),
    );
    bytes += Math.max(0, (info as { SizeRw?: number } | null)?.SizeRw ?? 0);
  }
  const image = writers.flatMap(({ Labels }) => Labels[imageLabel] ?? [])[0];
  for (const writer of writers) if (bytes <= enough) bytes += await uncounted(daemon, writer, image);
  return bytes;
}

/** Measures from a separate container, since the box may have no `du`, a fake one, or no room for a process. */
async function uncounted(daemon: Daemon, writer: ContainerInfo, image = writer.ImageID): Promise<number> {
  const volumes = writer.Mounts.filter(({ Type, RW }) => Type === "volume" && RW).map(
    ({ Name = "" }, index): MountSettings => ({
      Type: "volume",
      Source: Name,
      Target: `/beeverforge/volumes/${index}`,
      ReadOnly: true,
    }),
  );
  const reader = await createTemporary(daemon, {
    Image: image,
    Entrypoint: ["sh", "-c", uncountedScript, "sh", ...volumes.map(({ Target }) => Target)],
    Cmd: [],
    User: "0:0",
    WorkingDir: "/",
    Healthcheck: { Test: ["NONE"] },
    // These rights are needed to read the folders and the open files of that container's users.
    HostConfig: {
      PidMode: `container:${writer.Id}`,
      CapAdd: ["DAC_OVERRIDE", "SYS_PTRACE"],
      Mounts: volumes,
    },
  });
  try {
    return sumKilobytes((await runToEnd(reader)).stdout);
  } catch (error) {
    // A builder may end while it is being measured.
    if ((await unlessAbsent(daemon.docker.getContainer(writer.Id).inspect()))?.State.Running) throw error;
    return 0;
  } finally {
    await removeContainer(reader);
  }
}
