#!/usr/bin/env node
import { CommanderError } from "commander";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { aside, asJson, say } from "./output.ts";
import { createProgram, HELP } from "./program.ts";
import { paint } from "./style.ts";

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on("error", () => process.exit(0));

try {
  await createProgram().parseAsync();
} catch (error) {
  const usage = error instanceof CommanderError;
  if (usage && error.exitCode === 0) process.exit(0);
  // Commander has printed its own.
  if (!usage) aside(explain(error).replace(/^.*/, (cause) => paint("red", cause)));
  if (process.argv.includes("--json")) {
    const { body } = error instanceof Refusal ? error : new Refusal("invalid", explain(error), HELP);
    say(asJson({ error: body }, 2));
  }
  process.exit(1);
}
