import type { DraftLine } from "../contracts/projects/onboarding.ts";
import { RUNNER } from "./workflows/commands.ts";
import { reachOf } from "./workflows/reach.ts";
import type { Repository } from "./workflows/source.ts";

const SUCCEEDS = "(?:true|:|exit 0|echo(?: [^&|]*)?)";
const PARDONED = new RegExp(String.raw`^(.{1,500}?)\|\|\s*${SUCCEEDS}\s*(?:&&.*| #.*)?$`);
const ONLY_SUCCEEDS = new RegExp(`^${SUCCEEDS}$`);
const MINDS_STATUS = /(?:\bset|^#!.*) -(?:\w*e|o errexit)|\$\?|PIPESTATUS|\btrap |\bexit [1-9$]/;
const MOST_STATEMENTS = 50;

/** The statements of a script whose failure does not become its own. A gate's own command stops at any failure. */
function ignoredIn(script: string, isGate: boolean): string[] {
  const statements = script
    .replaceAll("\\\n", " ")
    .split(/[\n;]/)
    .map((it) => it.trim())
    .filter((it) => it && !it.startsWith("#"));
  // Each line of a recipe has a shell of its own, and its failure counts.
  const isOneShell = script.startsWith("#!") || !script.trim().includes("\n");
  const carriesOn =
    !isGate && isOneShell && !MINDS_STATUS.test(script) && ONLY_SUCCEEDS.test(statements.at(-1) ?? "");
  return statements
    .flatMap((it) => PARDONED.exec(it)?.[1] ?? (carriesOn && !/\|\||^(?:if|exec) /.test(it) ? it : []))
    .slice(-MOST_STATEMENTS);
}

/** Whether a test gate runs a script that passes whatever its tests do. A green proof would not show that. */
export function ignoresFailure(repository: Repository, { key, command }: DraftLine): boolean {
  const runsTests = (statement: string, folder: string): boolean => {
    const { own, reached } = reachOf(repository, statement, folder, new Map());
    return [...own, ...reached].some((it) => RUNNER.test(it));
  };
  return (
    /^test\b/.test(key) &&
    reachOf(repository, command, "", new Map()).scripts.some(({ text, folder }, index) =>
      ignoredIn(text, index === 0).some((it) => runsTests(it, folder)),
    )
  );
}

export const ignoredFailureAdvice = ({ key, command }: DraftLine): string =>
  `The draft has no ${key} gate, since ${command} passes even if its tests fail, as with || true. Give a command that can fail.`;
