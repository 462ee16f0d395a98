import { z } from "zod";

/** An MCP server that one pass may reach through the gateway. The sandbox keeps it in memory only. */
export const mcpGrantSchema = z.object({
  name: z.string(),
  url: z.url({ protocol: /^https?$/ }),
  /** The header that carries its credential, if it has one. */
  headers: z.record(z.string(), z.string()),
});
export type McpGrant = z.infer<typeof mcpGrantSchema>;

/** At the gateway, a server's path is this and its name. */
export const mcpPath = "/mcp/";
