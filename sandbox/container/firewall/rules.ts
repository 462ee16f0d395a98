import { isIP } from "node:net";
import type { Container } from "dockerode";
import { targetsOf } from "../../../core/policy/boxes/hosts.ts";
import { dockerHostName } from "../network/host-address.ts";
import { addressesOf, listOf, localRanges } from "../network/off-limits.ts";
import { readTable } from "./helper.ts";
import type { ClosedAddresses } from "./host.ts";
import type { Rules } from "./netlink.ts";

/** The destinations that one container needs to reach, whether or not they are normally closed. */
export interface Destinations {
  nameServers: string[];
  /** The project's hosts, each by its addresses or as `host.docker.internal`. */
  listed: { address: string; port: number }[];
}

export async function findDestinations(container: Container, hosts: string[]): Promise<Destinations> {
  const named = hosts.flatMap(targetsOf).filter(({ host, port }) => !host.startsWith("*") && port < 2 ** 16);
  const resolving = named.map(async ({ host, port }) => {
    const addresses = host === dockerHostName ? [host] : await addressesOf(host);
    return addresses.map((address) => ({ address, port }));
  });
  const [lines, ...listed] = await Promise.all([readTable(container, "/etc/resolv.conf"), ...resolving]);
  const nameServers = lines.flatMap(([key, server = ""]) =>
    key === "nameserver" ? server.replace(/%.*/, "") : [],
  );
  return { nameServers: nameServers.filter(isIP), listed: listed.flat() };
}

export function rulesFor(
  { machines, containers }: ClosedAddresses,
  alias: string[],
  destinations: Destinations,
): Rules {
  const [isMachine, isLocal] = [listOf(machines), listOf(localRanges)];
  const listed = destinations.listed.flatMap(({ address, port }) => {
    if (address === dockerHostName) return alias.map((it) => ({ address: it, port }));
    return isMachine(address) && !isLocal(address) ? { address, port } : [];
  });
  return {
    // A name server may be on the host, or at a link-local address in a cloud.
    allowed: [...destinations.nameServers.map((address) => ({ address, port: 53 })), ...listed],
    closed: [
      ...localRanges,
      ...containers.toSorted(),
      ...new Set(machines.filter((range) => !isLocal(range.replace(/\/.*/, ""))).sort()),
    ],
  };
}
