import type { Command } from "commander";
import type { OutputOf } from "../../main/client.ts";
import { show } from "../factory.ts";
import { table } from "../output.ts";
import { moment } from "../render.ts";

const renderPauses = (pauses: OutputOf<"pickup.pauses">): string =>
  table(
    pauses.map(({ project, person, at, note }) => [
      project ?? "all projects",
      `paused by ${person}`,
      moment(at),
      note ?? "",
    ]),
    "Pickup is paused nowhere.",
    ["Where", "State", "Since", "Why"],
  );

export function addPickup(program: Command): void {
  const pickup = program.command("pickup").description("whether cards in To do are started");
  pickup
    .command("status", { isDefault: true })
    .description("show where it is paused")
    .action(() => show("pickup.pauses", {}, renderPauses));
  pickup
    .command("pause [project]")
    .description("start no more cards, in one project or in all; running jobs go on")
    .option("--note <text>", "why; each card in To do shows it")
    .action((project: string | undefined, { note }: { note?: string }) =>
      show("pickup.pause", { project, note }, renderPauses),
    );
  pickup
    .command("resume [project]")
    .description("lift a project's pause, or the installation's")
    .action((project: string | undefined) => show("pickup.resume", { project }, renderPauses));
}
