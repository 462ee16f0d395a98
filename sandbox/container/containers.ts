import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Container, HostConfig, MountSettings } from "dockerode";
import tar from "tar-stream";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import type { Workspace } from "../git/work/view.ts";
import type { BoxRecord } from "../kind.ts";
import type { Daemon } from "./daemon.ts";
import { type FirewallPolicy, firewallLabels, firewallsOf } from "./firewall/firewalls.ts";
import { packPrograms, programPath } from "./firewall/helper.ts";
import { programsFor } from "./firewall/programs.ts";
import { asAssignments, boxUserId, environment, keeperUser, paths } from "./layout.ts";
import { quickShell } from "./sessions.ts";
import { removeContainer, temporaryName } from "./temporary.ts";

/** It follows the box's folder, which keeps its name when a standby is taken over. */
export const boxName = (daemon: Daemon, { folder }: Pick<BoxRecord, "folder">): string =>
  `${daemon.prefix}.box.${basename(folder)}`;

/** Names the project's image, from which the container's own may be derived. */
export const imageLabel = "beeverforge.image";

interface ContainerPlan {
  name: string;
  image: string;
  /** The PATH of the project's image. */
  imagePath: string;
  limits: BoxSpec["limits"];
  labels?: Record<string, string>;
  mounts?: MountSettings[];
  /** True if `supplyWait` has put the program into the image, and nothing has run there since. */
  canWait?: boolean;
  /** Without this, the container has no network. */
  network?: { hosts: string[]; hostname?: string; firewall?: FirewallPolicy };
}

export function resourceLimits(daemon: Daemon, { cpus, memoryMb, processes }: BoxSpec["limits"]): HostConfig {
  const memory = memoryMb * 1024 * 1024;
  // Docker refuses a limit above the number of CPUs that it has, or one that it cannot enforce. Zero means none.
  const { NCPU, CpuCfsQuota } = daemon.engine;
  const NanoCpus = CpuCfsQuota ? Math.round(Math.min(cpus, NCPU) * 1e9) : 0;
  return { NanoCpus, Memory: memory, MemorySwap: memory, PidsLimit: processes };
}

/** Starts a container that only waits. Everything in it is run by exec, so no secret is in its config. */
export async function startContainer(daemon: Daemon, plan: ContainerPlan): Promise<Container> {
  const firewall = plan.network?.firewall;
  // The firewall is set a moment after the start, so until then no program of the image may run.
  const wait = firewall && programsFor(daemon.engine.Architecture)?.wait;
  const container = await daemon.docker.createContainer({
    name: plan.name,
    Image: plan.image,
    Hostname: plan.network?.hostname,
    Entrypoint: wait ? [programPath("wait")] : ["sh", "-c", "while :; do sleep 86400; done"],
    Cmd: [],
    User: keeperUser,
    WorkingDir: "/",
    Env: asAssignments(environment(plan.imagePath)),
    Labels: { ...daemon.labels, ...plan.labels, ...(firewall && firewallLabels(firewall)) },
    Healthcheck: { Test: ["NONE"] },
    HostConfig: {
      Init: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      ...resourceLimits(daemon, plan.limits),
      // Docker's 64 MB are too little for a browser. What is used counts toward the memory limit.
      ShmSize: plan.limits.memoryMb * 512 * 1024,
      NetworkMode: firewall ? "bridge" : "none",
      ExtraHosts: plan.network?.hosts,
      Mounts: plan.mounts ?? [],
    },
  });
  if (wait && !plan.canWait) await supplyWait(daemon, container);
  await firewallsOf(daemon).open(container);
  // Its session is kept under its name.
  return daemon.docker.getContainer(plan.name);
}

/** Puts in the program with which a container waits for its firewall. */
export async function supplyWait(daemon: Daemon, container: Container): Promise<void> {
  const wait = programsFor(daemon.engine.Architecture)?.wait;
  if (wait) await container.putArchive(await packPrograms({ wait }), { path: "/" });
}

/** Makes the box's folders from outside, since nothing in the container runs as root. */
export async function createFolders(container: Container): Promise<void> {
  const archive = tar.pack();
  for (const path of Object.values(paths)) {
    archive.entry({ name: path.slice(1), type: "directory", mode: 0o755, uid: boxUserId, gid: boxUserId });
  }
  archive.finalize();
  await container.putArchive(await buffer(archive), { path: "/" });
}

export function workspaceOf(container: Container): Workspace {
  return { shell: quickShell(container), tree: paths.tree, store: paths.store };
}

/** Gives access to an image's files, and to volumes, through a container that is never started. */
export async function withIdleContainer<T>(
  daemon: Daemon,
  image: string,
  mounts: MountSettings[],
  use: (container: Container) => Promise<T>,
): Promise<T> {
  const container = await daemon.docker.createContainer({
    name: temporaryName(daemon),
    Image: image,
    Entrypoint: ["true"],
    Labels: daemon.labels,
    HostConfig: { NetworkMode: "none", Mounts: mounts },
  });
  try {
    return await use(container);
  } finally {
    await removeContainer(container);
  }
}

/** Removes what a crash left: this installation's containers that belong to none of its boxes. */
export async function removeStrayContainers(daemon: Daemon, boxFolders: string[]): Promise<void> {
  // The names of a box's relay and services start with the box's name and a dot.
  const kept = (name: string): boolean =>
    boxFolders.some((folder) => `${name}.`.startsWith(`/${boxName(daemon, { folder })}.`));
  const containers = await daemon.docker.listContainers({ all: true, filters: daemon.filter() });
  // The name counts too: a container that a person runs from one of our images inherits its labels.
  const strays = containers.filter(({ Names }) =>
    Names.some((name) => name.startsWith(`/${daemon.prefix}.`) && !kept(name)),
  );
  await Promise.allSettled(strays.map(({ Id }) => removeContainer(daemon.docker.getContainer(Id))));
}
