import http, { type ClientRequest, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "../../core/formats/loopback.ts";
import { dockerHostName, hostForSandbox } from "../container/network/host-address.ts";

/** A connection that has been idle for this long is closed. */
const kept = { keepAlive: true, timeout: 30_000 };

const isLocal = ({ hostname }: URL): boolean => hostname === dockerHostName || isLoopback(hostname);

/** Connections to the models' services and MCP servers, through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY ask for. */
export class Upstreams {
  private readonly agents = new Map<string, http.Agent>();

  async request(
    method: string,
    url: URL,
    headers: OutgoingHttpHeaders,
    signal: AbortSignal,
  ): Promise<ClientRequest> {
    const secure = url.protocol === "https:";
    const moved = url.hostname === dockerHostName && { hostname: await hostForSandbox(url.hostname) };
    return (secure ? https : http).request(url, {
      ...moved,
      method,
      headers: { ...headers, host: url.host },
      agent: this.agentFor(secure, isLocal(url) ? "" : getProxyForUrl(url.href)),
      signal,
    });
  }

  close(): void {
    for (const agent of this.agents.values()) agent.destroy();
  }

  private agentFor(secure: boolean, proxy: string): http.Agent {
    const name = `${secure} ${proxy}`;
    const agent =
      this.agents.get(name) ??
      (proxy
        ? secure
          ? new HttpsProxyAgent(proxy, kept)
          : new HttpProxyAgent(proxy, kept)
        : new (secure ? https : http).Agent(kept));
    this.agents.set(name, agent);
    return agent;
  }
}
