import type { Command } from "commander";
import type { OutputOf } from "../../main/client.ts";
import { show } from "../factory.ts";

function renderNetwork({ name, network, hosts }: OutputOf<"project.restrict">): string {
  const list = hosts.join(", ") || "no host";
  return {
    open: `The boxes of ${name} reach the internet and your network. Its list of hosts, which opens ports of Docker's machine and is all that they reach once it is restricted: ${list}.`,
    restricted: `From each job's next box on, the boxes of ${name} reach the gateway and ${list}.`,
    none: `The boxes of ${name} reach only the gateway. Setup on its base branch reaches ${list}.`,
  }[network];
}

export function addNetwork(project: Command): void {
  project
    .command("restrict <name>")
    .description("let its boxes reach only the gateway and the hosts that setup and the gates need")
    .action((name: string) => show("project.restrict", { name }, renderNetwork));

  project
    .command("allow-host <name> <host>")
    .description("add a host that its boxes may reach")
    .action((name: string, host: string) => show("project.allow-host", { name, host }, renderNetwork));
}
