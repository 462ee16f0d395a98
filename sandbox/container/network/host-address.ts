import { lookup } from "node:dns/promises";
import { createServer } from "node:net";
import type { DockerOptions } from "dockerode";
import { findEndpoint } from "../endpoint.ts";

/** What a container calls the machine that Docker runs on. */
export const dockerHostName = "host.docker.internal";
/** The `ExtraHosts` entry that defines `dockerHostName` in a container. */
export const hostAlias = `${dockerHostName}:host-gateway`;

export const isRemote = ({ host }: DockerOptions): boolean =>
  Boolean(host && !/^(localhost|127\.)/.test(host));

const answerMs = 3000;
let known: string | null = null;

/**
 * The name or address at which the sandbox's process reaches what a box means by `hostname`.
 *
 * @example
 * url.hostname = await hostForSandbox(url.hostname); // host.docker.internal becomes 172.17.0.1
 */
export async function hostForSandbox(hostname: string): Promise<string> {
  if (hostname !== dockerHostName) return hostname;
  known ??= await findHost().catch(() => null);
  return known ?? "127.0.0.1";
}

async function findHost(): Promise<string> {
  const { options } = findEndpoint(process.env);
  if (options.host && isRemote(options)) return options.host;
  const docker = new (await import("dockerode")).default({ ...options, timeout: answerMs });
  const { IPAM } = await docker.getNetwork("bridge").inspect();
  const gateway = gatewayOf(IPAM?.Config?.[0] ?? {});
  // On Linux, a server that boxes could reach listens on the bridge's address, and maybe on no other.
  if (gateway && (await isOwn(gateway))) return gateway;
  // Compose gives the sandbox the name. Docker Desktop sends it to the loopback of the machine outside.
  return lookup(dockerHostName, { family: 4 }).then(
    ({ address }) => address,
    () => "127.0.0.1",
  );
}

/** Docker leaves the gateway out where it took the subnet's first address by itself. */
export function gatewayOf({ Subnet, Gateway }: { Subnet?: string; Gateway?: string }): string | undefined {
  const first = Subnet?.replace(/(?:(?<=\.)(\d+))?\/\d+$/, (_, last = "0") => String(Number(last) + 1));
  return Gateway?.split("/")[0] || first;
}

/** Whether this machine has the address. Node's list of interfaces leaves out a bridge that is idle. */
function isOwn(address: string): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once("error", () => resolve(false));
    server.listen(0, address, () => server.close(() => resolve(true)));
  });
}
