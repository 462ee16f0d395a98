import { type AddressInfo, createServer, type Server } from "node:net";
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

/** Checks that these ports are all free at once, and picks a free port for each 0. */
export async function freePorts(wanted: { host: string; port: number }[]): Promise<number[]> {
  const taken = await Promise.all(wanted.map(({ host, port }) => occupy(host, port)));
  await Promise.all(taken.map(({ server }) => new Promise((resolve) => server.close(resolve))));
  return taken.map(({ port }) => port);
}
