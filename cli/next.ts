import type { Check } from "../core/contracts/projects/check.ts";
import { aside, wantsJson } from "./output.ts";
import { paint } from "./style.ts";

/** Says what comes next. It goes to standard error, so a pipe gets only the result. */
export function suggest(why: string, ...commands: string[]): void {
  if (wantsJson()) return;
  const lines = commands.map((it) => `  ${paint("cyan", `beeverforge ${it}`)}`);
  aside(`\n${paint("bold", "Next,")} ${why}:\n${lines.join("\n")}`);
}

/** For a project with these checks: the manifest if it lacks one that will do, and else the proof. */
export function suggestAfterAdding(name: string, checks: Check[]): void {
  const lacksRules = checks.some((it) => ["floor", "manifest"].includes(it.name) && it.status !== "ok");
  const first = checks.some(({ status }) => status === "failed") ? "put right what failed, and " : "";
  if (lacksRules) suggest(`${first}have a manifest inferred`, `project init ${name}`);
  else suggest(`${first}prove the box`, `doctor ${name} --prove`);
}
