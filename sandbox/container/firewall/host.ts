import { networkInterfaces, release } from "node:os";
import type { Daemon } from "../daemon.ts";
import { findEndpoint } from "../endpoint.ts";
import { dockerHostName, hostAlias, isRemote } from "../network/host-address.ts";
import { factoryMachines, gatewaysOf, listOf, subnetsOf } from "../network/off-limits.ts";
import { askKernel, readTable } from "./helper.ts";
import { localRoutes, routesRequest } from "./netlink.ts";

/** The addresses that have to be read on Docker's own machine. */
export interface HostAddresses {
  /** The host's addresses, on every interface. */
  own: string[];
  /** What `host.docker.internal` means. With Docker in a virtual machine, that is the machine outside. */
  alias: string[];
  /** The other machines that the factory runs on. */
  factory: string[];
}

export async function readHostAddresses(daemon: Daemon): Promise<HostAddresses> {
  const HostConfig = { NetworkMode: "host", UsernsMode: "host", ExtraHosts: [hostAlias] };
  return askKernel(
    daemon,
    { program: "routes", request: routesRequest, HostConfig },
    async (reply, helper) => {
      const names = await readTable(helper, "/etc/hosts");
      return {
        own: localRoutes(reply),
        alias: names.flatMap(([address = "", name]) => (name === dockerHostName ? address : [])),
        factory: await factoryMachines(),
      };
    },
  );
}

/** The addresses that are closed to an open box, apart from those that are the same on every machine. */
export interface ClosedAddresses {
  /** The host, and the factory's machines. A project can list their ports. */
  machines: string[];
  /** Docker's own networks, with other boxes and the factory's services. */
  containers: string[];
  /** True if the host has addresses that the sandbox cannot see. */
  incomplete: boolean;
}

/** Rootless Docker exposes the host's loopback at this address, if that feature is on. */
const rootlessHost = "10.0.2.2";

export async function findClosed(
  daemon: Daemon,
  { own, alias, factory }: HostAddresses,
): Promise<ClosedAddresses> {
  // Only bridges are closed, since the subnet of a macvlan or ipvlan network is the team's own network.
  const networks = (await daemon.docker.listNetworks()).filter(({ Driver }) => Driver === "bridge");
  const containers = networks.flatMap(subnetsOf);
  const gateways = networks.flatMap(gatewaysOf);
  const here = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  const asContainer = here.filter((it) => listOf(containers)(it) && !listOf([...own, ...gateways])(it));

  const { OperatingSystem, SecurityOptions } = daemon.engine;
  const rootless = SecurityOptions?.includes("name=rootless") ?? false;
  const desktop = OperatingSystem === "Docker Desktop";
  // Docker Desktop has more ways to the host beside the alias, such as its gateway and its proxy.
  const outer = desktop ? alias.map((it) => `${it}/${it.includes(":") ? 64 : 24}`) : alias;
  const nested = rootless || desktop || !alias.every(listOf([...own, ...gateways]));
  const sandboxIsOutside =
    asContainer.length === 0 && !isRemote(findEndpoint(process.env).options) && !/microsoft/i.test(release());
  const machines = [...own, ...gateways, ...outer, ...(rootless ? [rootlessHost] : []), ...here, ...factory];
  return {
    machines: machines.filter((it) => !asContainer.includes(it)),
    containers,
    incomplete: nested && !sandboxIsOutside,
  };
}
