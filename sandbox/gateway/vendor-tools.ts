import { Refusal } from "../../core/contracts/refusal.ts";
import { type Json, objectOf } from "../../core/formats/json.ts";

// If a vendor searches, fetches or calls an MCP server for a box, the box gets around its network mode.

/** The kinds of tool that the box runs itself, or that only list other tools. The vendor runs any other kind. */
const ownKinds =
  /^(function|custom|namespace|local_shell|apply_patch|tool_search(_tool_\w+)?|computer(_use_preview)?|(bash|text_editor|computer|memory)_\d+)$/;

/** These turn on the vendor's tools without `tools`. `prompt` names a stored template, which can have some. */
const switches = [
  ...["mcp_servers", "container", "prompt"],
  ...["web_search_options", "plugins", "search_parameters", "enable_search"],
];
const searchingModel = /:online\b|-search-(preview|api)|deep-research|(^|\/)sonar\b/i;

/** These fields hold a tool's arguments and schemas, which the vendor does not act on. */
const opaque = new Set(["input", "arguments", "tools"]);

const refusal = (what: string): Refusal =>
  new Refusal(
    "invalid",
    `This project's network is not open, so the gateway does not pass on ${what}.`,
    "Work with what the box can reach.",
  );

function isOwn(tool: unknown): boolean {
  const { type, environment } = objectOf(tool);
  if (type === "shell") return (objectOf(environment).type ?? "local") === "local";
  return ownKinds.test(String(type ?? "custom"));
}

function dropTools(holder: Json): void {
  if (!holder.tools) return;
  const own = Array.isArray(holder.tools) ? holder.tools.filter(isOwn) : [];
  for (const tool of own) dropTools(objectOf(tool));
  holder.tools = own;
}

function isUrlSource(name: string, value: unknown): boolean {
  if (name === "source") return objectOf(value).type === "url";
  if (name === "file_data") return /^\s*https?:/i.test(String(value));
  const address = objectOf(value).url ?? value;
  return name.endsWith("_url") && typeof address === "string" && !address.startsWith("data:");
}

/**
 * Removes the vendor's tools from a request, since CLIs offer them by default. Refuses a request that makes no sense
 * without them, or that has the vendor fetch a URL.
 */
export function confine(request: Json): void {
  if (searchingModel.test(String(request.model))) throw refusal("a request to a model that searches the web");
  const offered = Object.keys(objectOf(request.tools)).length;
  dropTools(request);
  if (offered > 0 && Object.keys(objectOf(request.tools)).length === 0)
    throw refusal("a request for the vendor's own tools");
  for (const name of switches) delete request[name];

  const parts = [request.system, request.instructions, request.messages, request.input];
  while (parts.length > 0) {
    const part = objectOf(parts.pop());
    // A conversation can add tools as it goes.
    dropTools(part);
    for (const [name, value] of Object.entries(part)) {
      if (isUrlSource(name, value)) throw refusal("an image or a file that is given by its URL");
      if (typeof value === "object" && !opaque.has(name)) parts.push(value);
    }
  }
}
