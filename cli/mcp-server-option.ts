import { InvalidArgumentError } from "commander";
import { listOf } from "../core/contracts/projects/setting.ts";

type Servers = Record<string, Record<string, unknown>>;

const keys = ["command", "url", "credential", "header", "roles"];
const beforeKey = new RegExp(`,(?=(?:${keys.join("|")})=)`);

/**
 * Adds one `--mcp-server` to those before it. An empty one sets no server.
 *
 * @example
 * addMcpServer("docs:url=https://a.example/mcp,roles=plan"); // { docs: { url: "https://a.example/mcp", roles: ["plan"] } }
 */
export function addMcpServer(typed: string, earlier: Servers = {}): Servers {
  if (typed === "") return earlier;
  const [, name = "", list = ""] = /^([^:=]+):(.*)$/s.exec(typed) ?? [];
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError(`Two servers are named ${name}. Give each a name of its own.`);
  // A command may hold anything. In any other value, a comma and a word with = is a key that was mistyped.
  const pairs = list
    .split(beforeKey)
    .flatMap((pair) => (pair.startsWith("command=") ? pair : pair.split(/,(?=[\w-]+=)/)));
  const settings = pairs.map((pair) => {
    const [, key = "", value = ""] = /^(\w+)=(.+)$/s.exec(pair) ?? [];
    if (keys.includes(key)) return [key, key === "roles" ? listOf(value) : value];
    throw new InvalidArgumentError(
      `Write it like docs:url=https://docs.example.com/mcp,credential=DOCS_TOKEN. The keys are ${keys.join(", ")}.`,
    );
  });
  return { ...earlier, [name]: Object.fromEntries(settings) };
}
