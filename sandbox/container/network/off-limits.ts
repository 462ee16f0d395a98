import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { networkInterfaces } from "node:os";
import type { NetworkInspectInfo } from "dockerode";
import type { Daemon } from "../daemon.ts";
import { dockerHostName, gatewayOf } from "./host-address.ts";

/** This machine, link-local addresses, multicast, and the metadata services that lie outside those. */
export const localRanges = [
  "0.0.0.0/8",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "224.0.0.0/3",
  "100.100.100.200/32",
  "168.63.129.16/32",
  "::/127",
  "fe80::/10",
  "ff00::/8",
  "fd00:ec2::/32",
];

/** Under `npm start` these may name parts of the factory that are on other machines. */
const serviceVariables = ["DATABASE_URL", "INNGEST_BASE_URL", "BEEVERFORGE_WORKER_URL", "DOCKER_HOST"];

const composeLabel = "com.docker.compose.project";
const family = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

export function listOf(ranges: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [address = "", bits] of ranges.map((range) => range.split("/"))) {
    if (bits) list.addSubnet(address, Number(bits), family(address));
    else list.addAddress(address, family(address));
  }
  return (address) => list.check(address, family(address));
}

export const subnetsOf = ({ IPAM }: NetworkInspectInfo): string[] =>
  (IPAM?.Config ?? []).flatMap(({ Subnet }) => Subnet ?? []);

export const gatewaysOf = ({ IPAM }: NetworkInspectInfo): string[] =>
  (IPAM?.Config ?? []).flatMap((it) => gatewayOf(it) ?? []);

export async function addressesOf(name: string): Promise<string[]> {
  const found = await lookup(name.replace(/^\[|\]$/g, ""), { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}

/** The addresses of the machines that the sandbox's environment names. */
export async function factoryMachines(): Promise<string[]> {
  const names = serviceVariables.flatMap((name) => URL.parse(process.env[name] ?? "")?.hostname || []);
  return (await Promise.all(names.map(addressesOf))).flat();
}

/**
 * Returns a predicate for the addresses of the host, the factory's services and other boxes. Other private addresses
 * are allowed, since a company's own registry has one.
 */
export async function findOffLimits(daemon: Daemon): Promise<(address: string) => boolean> {
  const networks = await daemon.docker.listNetworks();
  const own = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  const gateways = networks.flatMap(gatewaysOf);
  // Under compose the sandbox is itself a container on one of the factory's networks.
  const asMember = own.filter((address) => !gateways.includes(address));
  const joined = networks.filter((network) => asMember.some(listOf(subnetsOf(network))));
  const projects = joined.flatMap(({ Labels }) => Labels?.[composeLabel] ?? []);
  const closed = networks.filter(
    (it) => it.Name === "bridge" || joined.includes(it) || projects.includes(it.Labels?.[composeLabel] ?? ""),
  );
  const named = await Promise.all([addressesOf(dockerHostName), factoryMachines()]);
  return listOf([...localRanges, ...own, ...gateways, ...closed.flatMap(subnetsOf), ...named.flat()]);
}
