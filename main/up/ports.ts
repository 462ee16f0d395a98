import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import { portRefusal } from "../service.ts";

export function occupy(
  host: string,
  port: number,
  server: Server = createServer(),
): Promise<{ server: Server; port: number }> {
  return new Promise((resolve, reject) => {
    server.once("error", (error) => reject(portRefusal(error, host, port)));
    server.listen(port, host, () => resolve({ server, port: (server.address() as AddressInfo).port }));
  });
}

/** Refuses unless these ports are all free at once. */
export async function checkFree(wanted: { host: string; port: number }[]): Promise<void> {
  const taken = await Promise.all(wanted.map(({ host, port }) => occupy(host, port)));
  await Promise.all(taken.map(({ server }) => new Promise((resolve) => server.close(resolve))));
}

/**
 * Picks a loopback port for a server that starts later, and keeps it for as long as this process lives.
 *
 * An idle connection stays on the port. So the system gives it to no program that asks for any free port, not even
 * while the server restarts. A server that names the port can still listen on it.
 */
export async function reservePort(): Promise<number> {
  const { server, port } = await occupy("127.0.0.1", 0);
  const near = connect(port, "127.0.0.1");
  const [[far]] = await Promise.all([once(server, "connection"), once(near, "connect")]);
  server.close();
  for (const end of [near, far]) end.on("error", () => {}).unref();
  return port;
}
