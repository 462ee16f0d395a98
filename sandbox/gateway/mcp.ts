import { EventEmitter, once } from "node:events";
import type { IncomingMessage } from "node:http";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { type McpGrant, mcpPath } from "../../core/contracts/spending/mcp-grant.ts";
import { type Exchange, headersForBox, only } from "./forward.ts";
import { hiddenIn } from "./grant-secrets.ts";
import { ReplyMask } from "./masking.ts";
import { decodedBody } from "./reply-body.ts";
import type { Upstreams } from "./upstream.ts";

/** A pass that has no server is never sent a grant, so the wait for one has to end. */
const GRANT_WAIT_MS = 60_000;

/** What MCP's streamable HTTP uses. Nothing else is passed on. */
const methods = ["POST", "GET", "DELETE"];
const requestHeaders = /^(accept|content-type|user-agent|last-event-id|mcp-.+)$/;
const replyHeaders = /^(content-type|cache-control|retry-after|allow|mcp-.+)$/;

/** The MCP servers that one pass may reach. */
export class McpGrants {
  private servers: McpGrant[] | null = null;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  give(servers: McpGrant[]): void {
    this.servers = servers;
    this.changes.emit("given");
  }

  /** Waits for the worker's grant, at the start of a pass and after a restart of the sandbox. */
  async at(path: string, signal: AbortSignal): Promise<McpGrant> {
    if (!this.servers) {
      const waiting = AbortSignal.any([signal, AbortSignal.timeout(GRANT_WAIT_MS)]);
      await once(this.changes, "given", { signal: waiting }).catch(() => {
        const remedy = "If the project lists one for this role, check that the worker runs.";
        throw new Refusal("unavailable", "The worker has given this pass no MCP server.", remedy);
      });
    }
    const server = this.servers?.find(({ name }) => path === `${mcpPath}${name}`);
    if (server) return server;
    const remedy = "The project has to list it for this role, and its credential has to be set.";
    throw new Refusal("not_found", `This pass has no MCP server at ${path}.`, remedy);
  }
}

/** A client that saw these statuses would go to another address, or try to sign in, and a box can do neither. */
function refusalFor(status: number, { name }: McpGrant): Refusal | null {
  const refusal = (problem: string, remedy: string): Refusal =>
    new Refusal("unavailable", `The MCP server ${name} answered ${status}: ${problem}.`, remedy);
  if (status === 401)
    return refusal("it wants another credential", "An admin has to store one that it takes.");
  if (status < 300 || status >= 400) return null;
  return refusal("it redirects, and the gateway does not follow", "An admin has to list its final address.");
}

/** Sends a request to the server's listed address with its credential, and streams the reply back without it. */
export async function forwardMcp(exchange: Exchange, grants: McpGrants, upstreams: Upstreams): Promise<void> {
  const { request, body, response, signal } = exchange;
  const { method = "", url: path = "" } = request;
  if (!methods.includes(method))
    throw new Refusal("not_found", `The gateway does not pass on ${method}.`, `Use ${methods.join(", ")}.`);
  const server = await grants.at(path, signal);
  const hidden = hiddenIn(Object.values(server.headers).map((value) => ["key", value]));
  const headers = {
    ...only(requestHeaders, request.headers),
    ...server.headers,
    ...(method === "POST" && { "content-length": body.length }),
    "accept-encoding": "identity",
  };
  try {
    const outgoing = await upstreams.request(method, new URL(server.url), headers, signal);
    // Once the reply has begun, the same errors come from the reply's stream.
    outgoing.on("error", () => {}).end(method === "POST" ? body : undefined);
    const [reply] = (await once(outgoing, "response")) as [IncomingMessage];
    const { statusCode: status = 502 } = reply;
    const refusal = refusalFor(status, server);
    if (refusal) {
      reply.destroy();
      throw refusal;
    }
    const replyBody = decodedBody(reply);
    // A stream of events may stay empty for long, and its client waits for the headers.
    response.writeHead(status, headersForBox(replyHeaders, reply.headers, hidden)).flushHeaders();
    const mask = new ReplyMask(hidden);
    // Through a relay, an empty write garbles the reply.
    const send = (bytes: Buffer): void => void (bytes.length > 0 && response.write(bytes));
    for await (const chunk of replyBody) {
      send(mask.push(chunk));
      if (response.writableNeedDrain) await once(response, "drain", { signal });
    }
    send(mask.end());
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "unavailable",
      `The gateway got no whole reply from the MCP server ${server.name}: ${explain(error) || (error as NodeJS.ErrnoException).code}`,
      "Check that the sandbox can reach its address, and that its credential is one line.",
    );
  }
  response.end();
}
