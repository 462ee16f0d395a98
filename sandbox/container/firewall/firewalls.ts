import { setTimeout as sleep } from "node:timers/promises";
import type { Container, ContainerInspectInfo } from "dockerode";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import { firewallChoice } from "../../../core/policy/boxes/surroundings.ts";
import { Queue } from "../../../core/queue.ts";
import { type Daemon, hasStatus } from "../daemon.ts";
import { askKernel } from "./helper.ts";
import { findClosed, type HostAddresses, readHostAddresses } from "./host.ts";
import { firewallRequest, readReply } from "./netlink.ts";
import { type Destinations, findDestinations, rulesFor } from "./rules.ts";

const policySchema = z.object({ project: z.string(), hosts: z.array(z.string()), required: z.boolean() });
export type FirewallPolicy = z.infer<typeof policySchema>;

const policyLabel = "beeverforge.firewall";

/** The policy is stored in the container's labels, so that a restarted sandbox can restore its firewall. */
export const firewallLabels = (policy: FirewallPolicy): Record<string, string> => ({
  [policyLabel]: JSON.stringify(policy),
});

/** A box from a version without firewalls has no policy. It gets an optional firewall, so that it can finish. */
const policyOf = ({ Config }: ContainerInspectInfo): FirewallPolicy =>
  policySchema.parse(
    JSON.parse(Config.Labels[policyLabel] ?? '{"project": "", "hosts": [], "required": false}'),
  );

/** The firewall of one start of a container. Each start has a new network namespace, with no rules. */
interface Firewall {
  queue: Queue;
  destinations?: Destinations;
  /** The rules that were last sent, and the kernel's error if it refused them. */
  sent?: { request: Buffer; failure: string | null };
  /** Why the firewall is incomplete, or null if it is complete. Undefined until it is first set. */
  gap?: string | null;
}

const refreshMs = 5000;
const hostAddressesMs = 30_000;
const unseenHost =
  "Docker runs in a virtual machine or without root, and the sandbox cannot see the addresses of the machine around it";

/** Keeps a firewall in the network namespace of each container that is on Docker's bridge. */
class Firewalls {
  private readonly known = new LRUCache<string, Firewall>({ max: 1000 });
  private readonly hostAddresses = new LRUCache<"host", HostAddresses>({
    max: 1,
    ttl: hostAddressesMs,
    fetchMethod: () => readHostAddresses(this.daemon),
  });
  private refreshing = false;
  private wanted = false;
  private round: Promise<unknown> = Promise.resolve();

  constructor(private readonly daemon: Daemon) {}

  /**
   * Starts the container if it has stopped, and sets its firewall if it has none. Nothing may be run in a container
   * before this. If an optional firewall is incomplete, it returns the reason.
   */
  async open(container: Container): Promise<string | null> {
    let info = await container.inspect();
    if (!info.State.Running) {
      // Reading them takes a container too, which can start meanwhile.
      if (info.HostConfig.NetworkMode !== "none") this.hostAddresses.fetch("host").catch(() => {});
      await container.start().catch((error: unknown) => {
        if (!hasStatus(error, 304)) throw error;
      });
      info = await container.inspect();
    }
    if (info.HostConfig.NetworkMode === "none") return null;
    const firewall = this.firewallOf(info);
    if (firewall.gap === undefined)
      await firewall.queue.add(async () => firewall.gap === undefined && this.set(info, firewall));
    this.keepFresh();
    return firewall.gap ?? null;
  }

  /** Updates the rules as the host's addresses and Docker's networks change, while any open container runs. */
  async keepFresh(): Promise<void> {
    this.wanted = true;
    if (this.refreshing) return;
    this.refreshing = true;
    const { closing } = this.daemon;
    while (this.wanted && !closing.aborted) {
      await sleep(refreshMs, null, { ref: false });
      this.wanted = false;
      // Docker may be down. The next round tries again.
      if (!closing.aborted) this.round = this.refresh().catch(() => this.keepFresh());
      await this.round;
    }
    this.refreshing = false;
  }

  /** Resolves when the helpers of a refresh that is under way are gone. */
  settled(): Promise<unknown> {
    return this.round;
  }

  private async refresh(): Promise<void> {
    const { docker, prefix } = this.daemon;
    const running = await docker.listContainers({ filters: this.daemon.filter() });
    const bridged = running.filter(
      ({ Names, HostConfig }) =>
        HostConfig.NetworkMode === "bridge" && Names.some((name) => name.startsWith(`/${prefix}.`)),
    );
    this.wanted ||= bridged.length > 0;
    const update = async ({ Id }: { Id: string }): Promise<void> => {
      const info = await docker.getContainer(Id).inspect();
      const firewall = this.firewallOf(info);
      await firewall.queue.add(() => this.set(info, firewall));
    };
    // A firewall that cannot be renewed keeps its rules.
    await Promise.allSettled(bridged.map(update));
  }

  private firewallOf({ Id, State }: ContainerInspectInfo): Firewall {
    const key = `${Id} ${State.StartedAt}`;
    const firewall = this.known.get(key) ?? { queue: new Queue() };
    this.known.set(key, firewall);
    return firewall;
  }

  private async set(info: ContainerInspectInfo, firewall: Firewall): Promise<void> {
    const policy = policyOf(info);
    const gap = await this.send(info, firewall, policy).catch(explain);
    if (gap === null || !policy.required) {
      firewall.gap = gap;
      return;
    }
    // The rules are forgotten, so that resuming the job sends them again.
    delete firewall.sent;
    throw new Refusal(
      "unavailable",
      `This Docker cannot keep an open box from the host, other boxes and the factory's services: ${gap}.`,
      firewallChoice(policy.project),
    );
  }

  /** Sets as much of the firewall as it can, and returns what is missing. */
  private async send(
    { Id, HostConfig }: ContainerInspectInfo,
    firewall: Firewall,
    { hosts, required }: FirewallPolicy,
  ): Promise<string | null> {
    // These runtimes give each container its own kernel, so the helper's rules would not reach the box.
    if (/runsc|gvisor|kata/i.test(HostConfig.Runtime ?? ""))
      return `containers of the runtime ${HostConfig.Runtime} do not share a kernel`;
    const { daemon } = this;
    const host = await this.hostAddresses.forceFetch("host").then(
      (addresses) => ({ addresses, failure: null }),
      (error: unknown) => ({
        addresses: { own: [], alias: [], factory: [] },
        failure: `the host's addresses could not be read (${explain(error)})`,
      }),
    );
    // Rules that lack the host's addresses must not take the place of any that have them.
    if (host.failure && (required || firewall.sent?.failure === null)) return host.failure;
    const closed = await findClosed(daemon, host.addresses);
    const build = async (): Promise<Buffer> => {
      firewall.destinations ??= await findDestinations(daemon.docker.getContainer(Id), hosts);
      return firewallRequest(rulesFor(closed, host.addresses.alias, firewall.destinations));
    };
    const request = build();
    request.catch(() => {});
    // The first rules are needed whatever they are, so their helper starts while they are built.
    if (!(firewall.sent && (await request).equals(firewall.sent.request))) {
      const within = { NetworkMode: `container:${Id}`, CapAdd: ["NET_ADMIN"] };
      const failure = await askKernel(
        daemon,
        { program: "netfilter", request, HostConfig: within },
        readReply,
      )
        .then(() => null)
        .catch((error: unknown) => `its nftables rules could not be set (${explain(error)})`);
      firewall.sent = { request: await request, failure };
    }
    return firewall.sent.failure ?? host.failure ?? (closed.incomplete ? unseenHost : null);
  }
}

const all = new WeakMap<Daemon, Firewalls>();

export function firewallsOf(daemon: Daemon): Firewalls {
  const firewalls = all.get(daemon) ?? new Firewalls(daemon);
  all.set(daemon, firewalls);
  return firewalls;
}
