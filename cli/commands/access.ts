import { rmSync } from "node:fs";
import type { Command } from "commander";
import { KEY_HELP, withKey } from "../careful-calls.ts";
import { call, settings } from "../factory.ts";
import { httpAddress, readSecretInput } from "../input.ts";
import { print } from "../output.ts";
import { addAudit } from "./audit.ts";
import { addPeople } from "./people.ts";
import { addTokens } from "./tokens.ts";

async function login(typed: string): Promise<void> {
  const { createClient } = await import("../../main/client.ts");
  const { connectionFiles, saveConnection } = await import("../../main/connection.ts");
  const {
    BEEVERFORGE_URL: url = typed,
    BEEVERFORGE_TOKEN: given,
    home,
  } = await settings({ BEEVERFORGE_URL: typed });
  const token = given ?? (await readSecretInput(`A token from "beeverforge token create" on ${url}`));
  const { login, role } = await createClient({ url, token })("status", {});
  saveConnection(connectionFiles(home).login, { url, token });
  print({ url, login, role }, () => `The CLI now uses ${url}, as ${login} (${role}).`);
}

async function logout(): Promise<void> {
  const { connectionFiles } = await import("../../main/connection.ts");
  rmSync(connectionFiles((await settings()).home).login, { force: true });
  print({}, () => "The CLI now uses this machine's own factory.");
}

export function addAccess(program: Command): void {
  program
    .command("sign-in-link")
    .description("print a link that signs a browser in")
    .option("--login <login>", "for somebody else (admins only)")
    .option("--key <key>", KEY_HELP)
    .action(async ({ login, key }: { login?: string; key?: string }) =>
      print(await withKey((key) => call("sign-in-link", { login, key }), key), ({ url }) => url),
    );
  addTokens(program);
  program
    .command("login")
    .argument("<url>", "its panel's address", httpAddress)
    .description("use another installation; reads a token from standard input")
    .action(login);
  program.command("logout").description("forget that installation").action(logout);
  addPeople(program);
  addAudit(program);
}
