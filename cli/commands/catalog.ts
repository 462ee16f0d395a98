import type { Command } from "commander";
import { type EventName, eventNames } from "../../core/contracts/events.ts";
import type { ActionName } from "../../main/client.ts";
import { call, show } from "../factory.ts";
import { jsonObject } from "../input.ts";
import { table } from "../output.ts";

export function addCatalog(program: Command): void {
  program
    .command("mcp")
    .description("serve MCP on standard input and output, so that your own agent can file and follow cards")
    .action(async () => (await import("../../main/mcp.ts")).serveMcp(call));

  program
    .command("event")
    .description("tell the factory that something happened")
    .command("send <name>")
    .description(`send one of: ${eventNames.join(", ")}`)
    .requiredOption("--data <json>", "the event's data", jsonObject)
    .action((name: EventName, { data }: { data: Record<string, unknown> }) =>
      show("event.send", { name, data }, ({ id, card }) =>
        card === null ? `Recorded as event ${id}.` : `Recorded as event ${id}. It made card ${card}.`,
      ),
    );

  program
    .command("act <name>")
    .description('call any action; "beeverforge act actions" lists them')
    .option("--input <json>", "the action's input", jsonObject)
    .action((name: ActionName, { input = {} }: { input?: object }) => show(name, input));

  program
    .command("adapters")
    .description("list every port and its registered kinds")
    .action(() =>
      show("adapters", {}, (ports) =>
        table(
          Object.entries(ports).map(([port, kinds]) => [port, kinds.join(", ")]),
          "",
          ["Port", "Kinds"],
        ),
      ),
    );
}
