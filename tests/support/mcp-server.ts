import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { McpServer, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";

/** A real MCP server with sessions. Its tool `whoami` repeats the credential that it was called with. */
export async function startMcpServer(hostname = "127.0.0.1") {
  const sessions = new Map();
  const seen = [];

  async function newSession(credential) {
    const server = new McpServer({ name: "directory", version: "1.0.0" });
    server.registerTool("whoami", { description: "Says who is calling" }, () => ({
      content: [{ type: "text", text: `You are ${credential}.` }],
    }));
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, { server, transport }),
    });
    await server.connect(transport);
    return { transport };
  }

  async function fetch(request) {
    const headers = Object.fromEntries(request.headers);
    seen.push({ method: request.method, path: new URL(request.url).pathname, headers });
    const { transport } =
      sessions.get(headers["mcp-session-id"]) ??
      (await newSession(headers["x-api-key"] ?? headers.authorization));
    return transport.handleRequest(request);
  }

  const http = serve({ fetch, hostname, port: 0, overrideGlobalObjects: false });
  await once(http, "listening");
  return {
    url: `http://${hostname}:${http.address().port}/directory`,
    seen,
    /** Sends a notification down each session's open GET. */
    announce: () => [...sessions.values()].map(({ server }) => server.sendToolListChanged()),
    stop: () => http.close().closeAllConnections(),
  };
}
