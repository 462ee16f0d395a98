import type { Command } from "commander";
import { KEY_HELP, withKey } from "../careful-calls.ts";
import { call, show } from "../factory.ts";
import { print, table } from "../output.ts";

export function addChat(program: Command): void {
  const chat = program.command("chat").description("which chat users answer as which person");
  chat
    .command("code")
    .description("print a code that links a chat user to you")
    .option("--key <key>", KEY_HELP)
    .action(async ({ key }: { key?: string }) =>
      print(await withKey((key) => call("chat.code", { key }), key), ({ code, minutes }) =>
        [
          `Send one of these to the bot, within ${minutes} minutes. Whoever does so answers as you.`,
          table([
            ["Slack", `/beeverforge link ${code}`],
            ["Telegram", `/link ${code}`],
          ]),
        ].join("\n"),
      ),
    );
  chat
    .command("links")
    .description("list your links, or as an admin everybody's")
    .action(() =>
      show("chat.links", {}, (links) =>
        table(
          links.map(({ channel, userId, login, userName }) => [channel, userId, login, userName]),
          "No chat user is linked. Start with: beeverforge chat code",
          ["Chat", "User", "Person", "Name"],
        ),
      ),
    );
  chat
    .command("unlink <chat> <user>")
    .description("end a link at once")
    .action((channel: string, userId: string) =>
      show("chat.unlink", { channel, userId }, () => `Unlinked ${userId}.`),
    );
}
