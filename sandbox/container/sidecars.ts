import type { Duplex } from "node:stream";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { explain } from "../../core/contracts/refusal.ts";
import type { Progress } from "../kind.ts";
import type { Daemon } from "./daemon.ts";
import type { Images } from "./images/images.ts";
import type { UsableImage } from "./images/probe.ts";
import { findOffLimits } from "./network/off-limits.ts";
import type { NetworkPlan } from "./network/plan.ts";
import { type ProxyRules, proxyWith } from "./network/proxy.ts";
import type { RelayHandlers } from "./network/relay-link.ts";
import type { Relays } from "./network/relays.ts";
import { serviceName, startService } from "./services.ts";
import { removeContainer } from "./temporary.ts";

/** A container, and the sidecars that it should have. */
export interface SidecarSpec {
  owner: string;
  plan: NetworkPlan;
  note: ProxyRules["note"];
  onGateway?(connection: Duplex): void;
}

const offLimitsMs = 10_000;

export const needsRelay = ({ gateway, inbound = false, proxy }: NetworkPlan): boolean =>
  gateway || inbound || proxy !== null;

/** Sidecars are a container's relay and services. They share its network namespace, and so its loopback. */
export class Sidecars {
  private offLimits: { until: number; test: ReturnType<ProxyRules["offLimits"]> } | null = null;

  constructor(
    private readonly relays: Relays,
    private readonly images: Images,
  ) {}

  /** Returns the plan as it was carried out, which is without learning if that could not be set up. */
  async start(
    daemon: Daemon,
    spec: SidecarSpec,
    { image, limits }: { image: UsableImage; limits: BoxSpec["limits"] },
    progress: Progress,
  ): Promise<NetworkPlan> {
    const { owner } = spec;
    let { plan } = spec;
    const relay = async (): Promise<void> => {
      if (!needsRelay(plan)) return;
      await this.relays.start(daemon, owner, image, this.handlers(daemon, spec), progress).catch((error) => {
        if (plan.gateway || plan.proxy !== "learning") throw error;
        progress.log(`The hosts that are reached cannot be noted. ${explain(error)}\n`);
        plan = { ...plan, proxy: null };
      });
    };
    const services = Object.entries(plan.services).map(async ([name, service]) => {
      await this.images.pullIfMissing(daemon, service.image, progress);
      await startService(daemon, { owner, name, service, limits }, progress);
    });
    // All starts have to settle, or one might make its container after the box was removed.
    for (const result of await Promise.allSettled([relay(), ...services]))
      if (result.status === "rejected") throw result.reason;
    return plan;
  }

  /** Reconnects to the sidecars after a restart of the sandbox. */
  resume(daemon: Daemon, spec: SidecarSpec): void {
    if (needsRelay(spec.plan)) this.relays.resume(daemon, spec.owner, this.handlers(daemon, spec));
  }

  async remove(daemon: Daemon, owner: string, services: NetworkPlan["services"] = {}): Promise<void> {
    const containers = Object.keys(services).map((it) => daemon.docker.getContainer(serviceName(owner, it)));
    await Promise.all([this.relays.remove(daemon, owner), ...containers.map(removeContainer)]);
  }

  private handlers(daemon: Daemon, { plan, note, onGateway }: SidecarSpec): RelayHandlers {
    const hosts = plan.proxy === "learning" ? null : (plan.proxy ?? []);
    return {
      gateway: (connection) =>
        plan.gateway && onGateway ? onGateway(connection) : connection.resume().end(),
      proxy: proxyWith({ hosts, note, offLimits: () => this.findOffLimits(daemon) }),
    };
  }

  private findOffLimits(daemon: Daemon): ReturnType<ProxyRules["offLimits"]> {
    if (!this.offLimits || this.offLimits.until < Date.now())
      this.offLimits = { until: Date.now() + offLimitsMs, test: findOffLimits(daemon) };
    return this.offLimits.test;
  }
}
