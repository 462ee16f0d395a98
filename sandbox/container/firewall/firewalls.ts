import { setTimeout as sleep } from "node:timers/promises";
import type { Container, ContainerInspectInfo } from "dockerode";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import { firewallChoice } from "../../../core/policy/boxes/surroundings.ts";
import { Queue } from "../../queue.ts";
import { type Daemon, hasStatus } from "../daemon.ts";
import { askKernel } from "./helper.ts";
import { findNeighbours, type Survey, surveyHost } from "./host.ts";
import { firewallRequest, readReply } from "./netlink.ts";
import { findWishes, rulesFor, type Wishes } from "./rules.ts";

const policySchema = z.object({ project: z.string(), hosts: z.array(z.string()), required: z.boolean() });
export type FirewallPolicy = z.infer<typeof policySchema>;

const policyLabel = "beeverforge.firewall";

/** A container carries its policy, so that any later sandbox can put its firewall back. */
export const firewallLabels = (policy: FirewallPolicy): Record<string, string> => ({
  [policyLabel]: JSON.stringify(policy),
});

/** A box from before there were firewalls gets one where it can, and may finish where it cannot. */
const policyOf = ({ Config }: ContainerInspectInfo): FirewallPolicy =>
  policySchema.parse(
    JSON.parse(Config.Labels[policyLabel] ?? '{"project": "", "hosts": [], "required": false}'),
  );

/** The firewall of one start of a container. Each start has a new network namespace, with no rules. */
interface Firewall {
  queue: Queue;
  wishes?: Wishes;
  /** The rules that were last sent, and why the kernel did not take them. */
  sent?: { request: Buffer; failure: string | null };
  /** Why it is not whole, or null if it is. Missing until it was first set. */
  gap?: string | null;
}

const refreshMs = 5000;
const surveyMs = 30_000;
const unseenHost =
  "Docker runs in a virtual machine or without root, and the sandbox cannot see the addresses of the machine around it";

/** Keeps a firewall in the network namespace of each container that is on Docker's bridge. */
class Firewalls {
  private readonly known = new LRUCache<string, Firewall>({ max: 1000 });
  private readonly surveys = new LRUCache<"host", Survey>({
    max: 1,
    ttl: surveyMs,
    fetchMethod: () => surveyHost(this.daemon),
  });
  private refreshing = false;
  private wanted = false;
  private round: Promise<unknown> = Promise.resolve();

  constructor(private readonly daemon: Daemon) {}

  /**
   * Starts the container if it has stopped, and sets its firewall if it has none. Nothing may be run in a container
   * before this. Where a firewall is optional and not whole, it gives the reason.
   */
  async open(container: Container): Promise<string | null> {
    let info = await container.inspect();
    if (!info.State.Running) {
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

  /** Follows the host's addresses and Docker's networks, for as long as a container on the bridge runs. */
  async keepFresh(): Promise<void> {
    this.wanted = true;
    if (this.refreshing) return;
    this.refreshing = true;
    const { closing } = this.daemon;
    while (this.wanted && !closing.aborted) {
      await sleep(refreshMs, null, { ref: false });
      this.wanted = false;
      // Docker may be down, and the next round makes up for that.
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
    // Whoever resumes has it tried again.
    delete firewall.sent;
    throw new Refusal(
      "unavailable",
      `This Docker cannot keep an open box from the host, other boxes and the factory's services: ${gap}.`,
      firewallChoice(policy.project),
    );
  }

  /** Sets as much of the firewall as can be set. Gives what is lacking. */
  private async send(
    { Id, HostConfig }: ContainerInspectInfo,
    firewall: Firewall,
    { hosts, required }: FirewallPolicy,
  ): Promise<string | null> {
    // The helper would set its rules in a kernel of its own.
    if (/runsc|gvisor|kata/i.test(HostConfig.Runtime ?? ""))
      return `containers of the runtime ${HostConfig.Runtime} do not share a kernel`;
    const { daemon } = this;
    const [surveyed, wishes] = await Promise.all([
      this.surveys.forceFetch("host").then(
        (survey) => ({ survey, failure: null }),
        (error: unknown) => ({
          survey: { own: [], alias: [], factory: [] },
          failure: `the host's addresses could not be read (${explain(error)})`,
        }),
      ),
      firewall.wishes ?? findWishes(daemon.docker.getContainer(Id), hosts),
    ]);
    firewall.wishes = wishes;
    // Rules that lack the host's addresses must not take the place of any that have them.
    if (surveyed.failure && (required || firewall.sent?.failure === null)) return surveyed.failure;
    const neighbours = await findNeighbours(daemon, surveyed.survey);
    const request = firewallRequest(rulesFor(neighbours, surveyed.survey.alias, wishes));
    if (!firewall.sent?.request.equals(request)) {
      const within = { NetworkMode: `container:${Id}`, CapAdd: ["NET_ADMIN"] };
      const failure = await askKernel(
        daemon,
        { program: "netfilter", request, HostConfig: within },
        readReply,
      )
        .then(() => null)
        .catch((error: unknown) => `its nftables rules could not be set (${explain(error)})`);
      firewall.sent = { request, failure };
    }
    return firewall.sent.failure ?? surveyed.failure ?? (neighbours.incomplete ? unseenHost : null);
  }
}

const all = new WeakMap<Daemon, Firewalls>();

export function firewallsOf(daemon: Daemon): Firewalls {
  const firewalls = all.get(daemon) ?? new Firewalls(daemon);
  all.set(daemon, firewalls);
  return firewalls;
}
