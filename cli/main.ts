#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import packageJson from "../package.json" with { type: "json" };
import { addAccess } from "./commands/access.ts";
import { addCards } from "./commands/cards.ts";
import { addCatalog } from "./commands/catalog.ts";
import { addChecks } from "./commands/checks.ts";
import { addCredentials } from "./commands/credentials.ts";
import { addProjects } from "./commands/projects.ts";
import { addRecords } from "./commands/records.ts";
import { addSpending } from "./commands/spending.ts";
import { addUp } from "./commands/up.ts";
import { aside, asJson, say } from "./output.ts";

const HELP = "Add --help to see how the command is used.";

const program = new Command("beeverforge")
  .description(packageJson.description)
  .version(packageJson.version)
  .option("--json", "print JSON")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError(HELP)
  .exitOverride();

addUp(program);
addProjects(program);
const card = addCards(program);
addRecords(program, card);
addChecks(program, card);
addCredentials(program);
addSpending(program);
addCatalog(program);
addAccess(program);

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on("error", () => process.exit(0));

try {
  await program.parseAsync();
} catch (error) {
  const usage = error instanceof CommanderError;
  if (usage && error.exitCode === 0) process.exit(0);
  // Commander has printed its own.
  if (!usage) aside(explain(error));
  if (process.argv.includes("--json")) {
    const { code, message, remedy } =
      error instanceof Refusal ? error : new Refusal("invalid", explain(error), HELP);
    say(asJson({ error: { code, message, remedy } }, 2));
  }
  process.exit(1);
}
