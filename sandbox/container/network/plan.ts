import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import type { Service } from "../../../core/contracts/boxes/network.ts";
import type { Program } from "../../kind.ts";
import type { FirewallPolicy } from "../firewall/firewalls.ts";
import type { UsableImage } from "../images/probe.ts";
import { hostAlias } from "./host-address.ts";
import { proxyPort } from "./relay-program.ts";

/** The network, relay and services that one container gets. */
export interface NetworkPlan {
  /** True if the container has no interface but loopback. */
  closed: boolean;
  /** Only for a container that is not closed. It is read only when the container is made. */
  firewall?: FirewallPolicy;
  gateway: boolean;
  inbound?: boolean;
  /** `learning` allows and notes every host. A list allows only its hosts. */
  proxy: "learning" | string[] | null;
  services: Record<string, Service>;
}

export const firewallOf = ({ project, network }: Pick<BoxSpec, "project" | "network">): FirewallPolicy => ({
  project,
  hosts: network?.hosts ?? [],
  required: network?.firewall !== "optional",
});

/** An image that sets its own proxy needs that one, so no hosts are learned from it. */
export const learns = ({ network }: BoxSpec, image: UsableImage): boolean =>
  network?.mode === "open" && network.learn === true && !image.hasProxy;

export function planOfBox(spec: BoxSpec, image: UsableImage): NetworkPlan {
  const { mode = "open", hosts = [] } = spec.network ?? {};
  const proxy = mode === "restricted" ? hosts : learns(spec, image) ? "learning" : null;
  return {
    closed: mode !== "open",
    firewall: firewallOf(spec),
    gateway: spec.gateway ?? false,
    inbound: spec.inbound,
    proxy,
    services: spec.services ?? {},
  };
}

/** `setup` on the untouched base reaches the project's hosts even in `none`, or nothing could be installed. */
export function planOfBuilder(spec: BoxSpec, learning: boolean): NetworkPlan {
  const { network } = spec;
  const closed = network !== undefined && network.mode !== "open";
  return {
    closed,
    firewall: firewallOf(spec),
    gateway: false,
    proxy: closed ? network.hosts : learning ? "learning" : null,
    services: {},
  };
}

/**
 * A closed container is on no Docker network at all. An internal one would still lead to the host, and on some
 * versions of Docker to its DNS server.
 */
export function dockerNetwork({ closed, firewall, services }: NetworkPlan) {
  const local = [...(closed ? ["box"] : []), ...Object.keys(services)].map((name) => `${name}:127.0.0.1`);
  return closed ? { hostname: "box", hosts: local } : { firewall, hosts: [hostAlias, ...local] };
}

const inBothCases = (env: Record<string, string>): Record<string, string> => ({
  ...env,
  ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toLowerCase(), value])),
});

function proxyVariables({ services }: NetworkPlan): Record<string, string> {
  const url = `http://127.0.0.1:${proxyPort}`;
  const direct = ["localhost", "127.0.0.1", "::1", ...Object.keys(services)].join(",");
  return { ...inBothCases({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct }), NODE_USE_ENV_PROXY: "1" };
}

function serviceVariables([name, { port, variables = {} }]: [string, Service]): [string, string][] {
  const prefix = name.toUpperCase().replaceAll("-", "_");
  const all = { [`${prefix}_HOST`]: "{host}", [`${prefix}_PORT`]: "{port}", ...variables };
  return Object.entries(all).map(([variable, value]) => [
    variable,
    value.replaceAll("{host}", "127.0.0.1").replaceAll("{port}", String(port)),
  ]);
}

/**
 * Adds the manifest's and the network's variables to a program. They are not set on the container, or prepared images
 * would keep them and the factory's own scripts would get them.
 */
export function withVariables({ env }: BoxSpec, plan: NetworkPlan | null, program: Program): Program {
  const services = Object.fromEntries(Object.entries(plan?.services ?? {}).flatMap(serviceVariables));
  return {
    ...program,
    env: { ...env, ...(plan?.proxy && proxyVariables(plan)), ...services, ...program.env },
  };
}

/** Some tests fail merely because a proxy is set. Statuses from 126 on mean a missing program or a signal. */
export function retryingWithoutProxy(plan: NetworkPlan, program: Program): Program {
  if (plan.proxy !== "learning" || program.stdin !== "") return program;
  const script = `"$@" && exit; status=$?; [ $status -lt 126 ] || exit $status
echo "It failed while the hosts that it reaches were being noted, so it runs again without that proxy." >&2
unset ${Object.keys(proxyVariables(plan)).join(" ")}; exec "$@"`;
  return { ...program, argv: ["sh", "-c", script, "sh", ...program.argv] };
}
