import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect, type Socket } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import type { Target } from "../../../core/policy/boxes/hosts.ts";

const connectMs = 30_000;

export const bare = ({ host }: Target): string => host.replace(/^\[|\]$/g, "");

/** The company's proxy, if the sandbox's HTTPS_PROXY, HTTP_PROXY and NO_PROXY ask for one. */
export const outerProxyFor = ({ host, port }: Target): URL | null =>
  URL.parse(getProxyForUrl(`${port === 80 ? "http" : "https"}://${host}:${port}`));

/** Connects to the addresses that were checked, even if the name resolves to others by now. */
export async function dial(target: Target, addresses: LookupAddress[]): Promise<Socket> {
  const socket = connect({
    host: bare(target),
    port: target.port,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_name, _options, done) => done(null, addresses),
  }).on("error", () => {});
  await once(socket, "connect", { signal: AbortSignal.timeout(connectMs) }).catch((error: unknown) => {
    socket.destroy();
    throw error;
  });
  return socket;
}

export async function dialThrough(proxy: URL, { host, port }: Target): Promise<Socket> {
  const path = `${host}:${port}`;
  const login = decodeURIComponent(`${proxy.username}:${proxy.password}`);
  const authorization = proxy.username && {
    "proxy-authorization": `Basic ${Buffer.from(login).toString("base64")}`,
  };
  const options = { method: "CONNECT", path, headers: { host: path, ...authorization }, agent: false };
  const request = (proxy.protocol === "https:" ? https : http)
    .request(proxy.origin, options)
    .on("error", () => {});
  try {
    const [reply, socket, early] = await once(request.end(), "connect", {
      signal: AbortSignal.timeout(connectMs),
    });
    socket.on("error", () => {}).unshift(early);
    if (reply.statusCode === 200) return socket;
    socket.destroy();
    throw Object.assign(new Error("refused"), { code: `its own proxy answered ${reply.statusCode}` });
  } catch (error) {
    request.destroy();
    throw error;
  }
}
