import { createReadStream } from "node:fs";
import { Argument, type Command } from "commander";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Contents } from "../../main/backup/format.ts";
import type { Settings } from "../../main/settings.ts";
import { aside, print } from "../output.ts";

// These work on the installation itself, with its own settings, and not through the API.

async function ownSettings(): Promise<Settings> {
  const { loadDotEnv, readSettings } = await import("../../main/settings.ts");
  loadDotEnv();
  return readSettings();
}

const summary = ({ projects, cards, jobs }: Contents): string =>
  `Projects: ${projects}, cards: ${cards}, jobs: ${jobs}.`;

export function addOperating(program: Command): void {
  program
    .command("backup <file>")
    .description("write all state to one file, also while the factory runs; - for standard output")
    .action(async (file: string) => {
      const { backUp, backUpTo } = await import("../../main/backup/backup.ts");
      const warning = "It holds your credentials, so keep it private.";
      if (file !== "-")
        return print(
          await backUp(await ownSettings(), file),
          (it) => `Wrote ${file}. ${summary(it)}\n${warning}`,
        );
      if (process.stdout.isTTY)
        throw new Refusal(
          "invalid",
          "A backup is not for a terminal.",
          "Send it to a file. With docker compose exec, add -T.",
        );
      aside(`${summary(await backUpTo(await ownSettings(), () => process.stdout))} ${warning}`);
    });

  program
    .command("restore <file>")
    .description("fill a new installation from a backup; - for standard input")
    .action(async (file: string) => {
      const { restore } = await import("../../main/backup/restore.ts");
      const restored = await restore(
        await ownSettings(),
        file === "-" ? process.stdin : createReadStream(file),
      );
      for (const name of restored.unreadable)
        aside(`The backup's key does not open ${name}. Set that credential again.`);
      print(
        restored,
        (it) => `Restored the backup of ${it.at}. ${summary(it)}\nStart the factory, and its jobs go on.`,
      );
    });

  program
    .command("serve")
    .description("run one more worker or sandbox, for an installation on several machines")
    .addArgument(new Argument("<service>").choices(["worker", "sandbox"]))
    .action(async (service: "worker" | "sandbox") => {
      const settings = await ownSettings();
      if (service === "worker" && !settings.INNGEST_BASE_URL)
        throw new Refusal(
          "invalid",
          "Several workers need Inngest.",
          "Set INNGEST_BASE_URL for each of them.",
        );
      const { layout } = await import("../../main/layout.ts");
      await import(layout.entry(service));
    });
}
