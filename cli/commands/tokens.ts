import { type Command, Option } from "commander";
import { type Scope, scopes } from "../../core/contracts/people.ts";
import { KEY_HELP, withKey } from "../careful-calls.ts";
import { call, show } from "../factory.ts";
import { positiveNumber } from "../input.ts";
import { print, table } from "../output.ts";

interface NewToken {
  login?: string;
  name?: string;
  scope: Scope;
  days?: number;
  key?: string;
}

export function addTokens(program: Command): void {
  const token = program.command("token").description("tokens for the CLI and the HTTP API");
  token
    .command("create")
    .description("print a new token")
    .option("--name <name>", "what it is for")
    .addOption(
      new Option("--scope <scope>", "production takes release")
        .choices(scopes)
        .default("write" satisfies Scope),
    )
    .option("--days <days>", "how long it lasts (default: until it is revoked)", positiveNumber)
    .option("--login <login>", "for somebody else (admins only)")
    .option("--key <key>", KEY_HELP)
    .action(async ({ scope, key, ...options }: NewToken) =>
      print(
        await withKey((key) => call("token.create", { ...options, scopes: [scope], key }), key),
        ({ token }) => token,
      ),
    );
  token
    .command("list")
    .description("list your tokens, or as an admin everybody's")
    .action(() =>
      show("token.list", {}, (tokens) =>
        table(
          tokens.map(({ id, login, name, scopes, lastUsedAt, expiresAt }) => [
            id,
            login,
            name ?? "",
            scopes.at(-1) ?? "",
            lastUsedAt ? `used ${lastUsedAt.slice(0, 10)}` : "never used",
            expiresAt ? `until ${expiresAt.slice(0, 10)}` : "",
          ]),
          "",
          ["id", "login", "name", "scope", "use", "lasts"],
        ),
      ),
    );
  token
    .command("revoke <id>")
    .description("end a token at once")
    .action((id: string) => show("token.revoke", { id }, () => `Revoked ${id}.`));
}
