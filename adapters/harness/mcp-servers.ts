import type { McpServer } from "../../core/ports/harness.ts";

/** A server that runs in the box may have to be downloaded first. */
export const mcpStartMs = 120_000;

/** Tokens travel in variables, since the gateway replaces their stand-in nowhere else. */
export const tokenVariable = (name: string): string =>
  `BEEVERFORGE_MCP_TOKEN_${name.toUpperCase().replaceAll("-", "_")}`;

export const mcpTokens = (servers: McpServer[]): Record<string, string> =>
  Object.fromEntries(servers.flatMap((it) => ("url" in it ? [[tokenVariable(it.name), it.token]] : [])));

export const shellServer = (line: string): { command: string; args: string[] } => ({
  command: "sh",
  args: ["-c", line],
});

/** Maps each server's name to what `local` or `remote` makes of it. */
export function eachServer<Local, Remote>(
  servers: McpServer[],
  local: (line: string) => Local,
  remote: (server: Extract<McpServer, { url: string }>) => Remote,
): Record<string, Local | Remote> {
  return Object.fromEntries(servers.map((it) => [it.name, "url" in it ? remote(it) : local(it.command)]));
}

/** The usual `mcpServers` JSON, which began as Claude Code's. */
export const mcpJson = (servers: McpServer[]): string =>
  JSON.stringify({
    mcpServers: eachServer(servers, shellServer, ({ url, token }) => ({
      type: "http",
      url,
      headers: { Authorization: `Bearer ${token}` },
    })),
  });
