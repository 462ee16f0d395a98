import { rmSync } from "node:fs";
import { type Command, Option } from "commander";
import { type PersonRole, personRoles } from "../../core/contracts/people.ts";
import { call, settings } from "../factory.ts";
import { httpAddress, readSecretInput } from "../input.ts";
import { print, table } from "../output.ts";

async function login(typed: string, _: object, command: Command): Promise<void> {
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
  print(command, { url, login, role }, () => `The CLI now uses ${url}, as ${login} (${role}).`);
}

async function logout(_: object, command: Command): Promise<void> {
  const { connectionFiles } = await import("../../main/connection.ts");
  rmSync(connectionFiles((await settings()).home).login, { force: true });
  print(command, {}, () => "The CLI now uses this machine's own factory.");
}

function addPeople(program: Command): void {
  const person = program.command("person").description("who can sign in");
  person
    .command("set <login>")
    .description("add a person, or change their role")
    .addOption(new Option("--role <role>").choices(personRoles).makeOptionMandatory())
    .action(async (login: string, { role }: { role: PersonRole }, command: Command) =>
      print(
        command,
        await call("person.set", { login, role }),
        () => `Saved. For their link, run: beeverforge sign-in-link --login ${login}`,
      ),
    );
  person
    .command("list")
    .description("list the people")
    .action(async (_: object, command: Command) =>
      print(command, await call("person.list", {}), (people) =>
        table(people.map(({ login, role }) => [login, role])),
      ),
    );
  person
    .command("remove <login>")
    .description("remove a person, with their tokens and sessions")
    .action(async (login: string, _: object, command: Command) =>
      print(command, await call("person.remove", { login }), () => `Removed ${login}.`),
    );
}

export function addAccess(program: Command): void {
  const someoneElse = ["--login <login>", "for somebody else (admins only)"] as const;
  program
    .command("sign-in-link")
    .description("print a link that signs a browser in")
    .option(...someoneElse)
    .action(async (options: { login?: string }, command: Command) =>
      print(command, await call("sign-in-link", options), ({ url }) => url),
    );
  program
    .command("token")
    .description("tokens for the CLI and the HTTP API")
    .command("create")
    .description("print a new token")
    .option(...someoneElse)
    .action(async (options: { login?: string }, command: Command) =>
      print(command, await call("token.create", options), ({ token }) => token),
    );
  program
    .command("login")
    .argument("<url>", "its panel's address", httpAddress)
    .description("use another installation; reads a token from standard input")
    .action(login);
  program.command("logout").description("forget that installation").action(logout);
  addPeople(program);
}
