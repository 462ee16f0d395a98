import type { Command } from "commander";
import { askingToReplace } from "../careful-calls.ts";
import { call, show } from "../factory.ts";
import { readSecretInput } from "../input.ts";
import { print, table } from "../output.ts";
import { moment } from "../render.ts";

export function addCredentials(program: Command): void {
  const credential = program.command("credential").description("model keys and tokens, stored encrypted");
  credential
    .command("set <name>")
    .description(
      "store one from standard input, such as ANTHROPIC_API_KEY, CLAUDE_CODE_OAUTH_TOKEN, OPENAI_API_KEY, KIMI_API_KEY, GITHUB_TOKEN or GITEA_TOKEN",
    )
    .option("--replace", "replace another value without asking, as happens in a pipe")
    .option("--no-replace", "fail if it has another value")
    .action(async (name: string, options: { replace?: boolean }) => {
      const value = await readSecretInput(name);
      const stored = await askingToReplace(options.replace, "Replace it?", (replace) =>
        call("credential.set", { name, value, replace }),
      );
      print(stored, ({ name, warning }) => [`Stored ${name}.`, warning].filter(Boolean).join("\n"));
    });
  credential
    .command("list")
    .description("list their names")
    .action(() =>
      show("credential.list", {}, (all) =>
        table(
          all.map(({ name, updatedAt, pausedUntil }) => [
            name,
            `set ${moment(updatedAt)}`,
            pausedUntil ? `paused until ${moment(pausedUntil)}` : "",
          ]),
          "There are no credentials.",
        ),
      ),
    );
  credential
    .command("remove <name>")
    .description("delete one")
    .action((name: string) => show("credential.remove", { name }, ({ removed }) => `Removed ${removed}.`));
}
