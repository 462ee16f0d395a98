import type { Duplex } from "node:stream";
import type { Container, MountSettings } from "dockerode";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import type { Progress } from "../../kind.ts";
import type { Daemon } from "../daemon.ts";
import type { Images } from "../images/images.ts";
import type { UsableImage } from "../images/probe.ts";
import { keeperUser, toolFolder } from "../layout.ts";
import { removeContainer } from "../temporary.ts";
import type { ToolboxVolumes } from "../toolbox-volumes.ts";
import { Inbound } from "./inbound.ts";
import { attach, type RelayHandlers, stayAttached } from "./relay-link.ts";
import { controlFolder, relayProgram } from "./relay-program.ts";

interface Runtime {
  image: string;
  node: string;
  mounts: MountSettings[];
}

const memoryBytes = 256 * 1024 * 1024;

const relayName = (owner: string): string => `${owner}.relay`;

/** A relay is a container in the network namespace of another, its owner. It has no network of its own. */
export class Relays {
  private readonly links = new Map<string, AbortController>();
  private readonly inbound = new WeakMap<AbortController, Inbound>();

  constructor(
    private readonly images: Images,
    private readonly volumes: ToolboxVolumes,
    private readonly closing: AbortSignal,
  ) {}

  async start(
    daemon: Daemon,
    owner: string,
    image: UsableImage,
    handlers: RelayHandlers,
    progress: Progress,
  ): Promise<void> {
    const problems: string[] = [];
    for (const runtime of this.runtimes(daemon, image, progress)) {
      progress.signal.throwIfAborted();
      try {
        const relay = await create(daemon, owner, await runtime());
        const signal = this.link(owner);
        const { closed } = await attach(relay, handlers, signal);
        closed.then(() => stayAttached(relay, handlers, signal));
        return;
      } catch (error) {
        problems.push(explain(error));
        await this.remove(daemon, owner);
      }
    }
    throw new Refusal(
      "unavailable",
      `The relay between the box and the sandbox could not be started:\n${problems.join("\n")}`,
      "It needs Node. Add Node to the project's image, or to the one that BEEVERFORGE_BOX_IMAGE names.",
    );
  }

  /** Takes over the relay that an earlier sandbox started. */
  resume(daemon: Daemon, owner: string, handlers: RelayHandlers): void {
    stayAttached(daemon.docker.getContainer(relayName(owner)), handlers, this.link(owner));
  }

  /** Connects to a port on the owner's loopback. */
  async connect(daemon: Daemon, owner: string, port: number): Promise<Duplex> {
    const link = this.links.get(owner);
    if (!link) throw new Error("The box has no relay.");
    const inbound =
      this.inbound.get(link) ?? new Inbound(daemon.docker.getContainer(relayName(owner)), link.signal);
    this.inbound.set(link, inbound);
    return inbound.connect(port);
  }

  async remove(daemon: Daemon, owner: string): Promise<void> {
    this.links.get(owner)?.abort();
    this.links.delete(owner);
    await removeContainer(daemon.docker.getContainer(relayName(owner)));
  }

  /** Lists the places to find a Node for the relay, cheapest first. The toolbox's Node needs glibc. */
  private runtimes(daemon: Daemon, image: UsableImage, progress: Progress): (() => Promise<Runtime>)[] {
    const ofImage = async () => ({ image: image.id, node: "node", mounts: [] });
    const ofToolbox = async () => ({
      image: image.id,
      node: `${toolFolder("relay")}/relay`,
      mounts: [await this.volumes.mount(daemon, "relay", image, progress)],
    });
    const ofDefaultImage = async () => ({
      image: (await this.images.ensure(daemon, null, progress)).id,
      node: "node",
      mounts: [],
    });
    return [
      ...(image.hasNode ? [ofImage] : []),
      ...(image.platform.endsWith("-musl") ? [] : [ofToolbox]),
      ofDefaultImage,
    ];
  }

  private link(owner: string): AbortSignal {
    this.links.get(owner)?.abort();
    const link = new AbortController();
    this.links.set(owner, link);
    if (this.closing.aborted) link.abort();
    this.closing.addEventListener("abort", () => link.abort(), { signal: link.signal });
    return link.signal;
  }
}

async function create(daemon: Daemon, owner: string, { image, node, mounts }: Runtime): Promise<Container> {
  const relay = await daemon.docker.createContainer({
    name: relayName(owner),
    Image: image,
    Entrypoint: [node, "-e", relayProgram],
    Cmd: [],
    User: keeperUser,
    WorkingDir: "/",
    Env: [`RELAY_NODE=${node}`, "NODE_OPTIONS="],
    Labels: daemon.labels,
    Healthcheck: { Test: ["NONE"] },
    HostConfig: {
      NetworkMode: `container:${owner}`,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      ReadonlyRootfs: true,
      Tmpfs: { [controlFolder]: "mode=1777,size=1m" },
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      PidsLimit: 128,
      Mounts: mounts,
      LogConfig: { Type: "none", Config: {} },
    },
  });
  await relay.start();
  return relay;
}
