import { forEachChild, parse, type SyntaxNode } from "unbash";
import type { PlannedGate } from "../../contracts/jobs/evidence.ts";
import type { Manifest } from "../../contracts/projects/manifest.ts";
import { commandsIn } from "../../judging/shell-words.ts";
import { isTestFile } from "../paths.ts";
import { gatesFor, meetsFloor } from "./floor.ts";

// The ways in which a manifest can turn green by checking less, as far as its text shows them.

/** Programs that succeed whatever the code does. */
const idle = /^(?:true|:|echo|printf|exit|cd|pwd|ls|cat|sleep|export|env|set|touch|mkdir|which|command)$/;
const givesUp = /^(?:\{.*\b)?(?:exit [1-9$]|exit *$|false\b|return [1-9])/s;

/** Options with which a test runner leaves tests out, or passes without them. */
const narrowing = new RegExp(
  `^(?:${[
    "--(?:passWithNoTests|pass-with-no-tests|if-present|exit-zero|dry-run|no-run|collect-only|co|list|listTests|version|help)",
    "--(?:ignore|ignore-glob|ignore-errors|deselect|exclude|exclude-group|exclude-tag|skip|grep|invert|filter|tests|shard)",
    "--(?:testPathIgnorePatterns|testPathPatterns?|testNamePattern|test-name-pattern|test-skip-pattern|test-only)",
    "--(?:onlyChanged|changed|lf|last-failed|updateSnapshot|update-snapshots?|test-update-snapshots|snapshot-update)",
    "-(?:k|run|skip|short)",
    String.raw`-D(?:skipTests|skipITs|test|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)`,
  ].join("|")})(?:=|$)`,
);
/** The same, for letters that mean other things to other programs. */
const narrowingFor: [program: RegExp, option: RegExp][] = [
  [/^make$/, /^-[in]$/],
  [/gradlew?$/, /^-x$/],
  [/^(?:jest|vitest)$/, /^-[tu]$/],
];
const skipsTests = /(?:SKIP|DISABLE|IGNORE|EXCLUDE).*(?:TEST|SPEC)|(?:TEST|SPEC).*(?:SKIP|FILTER|EXCLUDE)/i;
const rewrites = /^(?:rm|mv|truncate|unlink|sed|perl|find|git)$/;

const aboutTests = (word: string): boolean => isTestFile(word) || isTestFile(`${word}/`);

/** The places where a script carries on after a failure. */
function pardonsIn(script: string): string[] {
  const found: string[] = [];
  const textOf = ({ pos, end }: SyntaxNode): string => script.slice(pos, end);
  function visit(node: SyntaxNode): void {
    const last = node.type === "AndOr" && node.operators.includes("||") && node.commands.at(-1);
    if (last && !givesUp.test(textOf(last))) found.push(`|| ${textOf(last)}`);
    if (node.type === "Negation") found.push("!");
    if (
      node.type === "Command" &&
      /^(?:set \+\w*e|set \+o (?:errexit|pipefail)|exit 0|trap .*exit 0)/.test(textOf(node))
    )
      found.push(textOf(node));
    forEachChild(node, visit);
  }
  visit(parse(script));
  return found;
}

function narrowingsIn(script: string): string[] {
  return commandsIn(script).flatMap((words) => {
    const all = words.flatMap((word) => word.split(/\s+/));
    const letters = narrowingFor.filter(([program]) => all.some((it) => program.test(it)));
    return all.filter((word) => narrowing.test(word) || letters.some(([, option]) => option.test(word)));
  });
}

const rewritingsIn = (script: string): string[] =>
  commandsIn(script)
    .filter(([program = "", ...rest]) => rewrites.test(program) && rest.some(aboutTests))
    .map((words) => words.join(" "));

const testsNamedIn = (script: string): string[] =>
  commandsIn(script).flatMap(([program = "", ...rest]) =>
    /^(?:(?:ba)?sh|cd)$/.test(program)
      ? []
      : rest.filter((word) => isTestFile(word) && /^[^-*][^*]*\.\w+$/.test(word)),
  );

/** What `find` sees in the later script alone, as a list in words. */
const gained = (find: (script: string) => string[], before: string, after: string): string =>
  [...new Set(find(after))].filter((it) => !find(before).includes(it)).join(", ");

/** Each is a search of a gate's command, and what a new find means. */
const signs: [find: (script: string) => string[], meaning: string][] = [
  [pardonsIn, "can now pass after a failure"],
  [narrowingsIn, "may now leave something out"],
  [testsNamedIn, "now names single tests"],
  [rewritingsIn, "now changes or removes tests"],
];

function weakeningsOfGate(before: PlannedGate | undefined, after: PlannedGate): string[] {
  const gate = `The gate ${after.name}`;
  if (!after.blocking) return before?.blocking ? [`${gate} is now advisory, so it stops nothing.`] : [];
  const isIdle = commandsIn(after.command).every(([program = ""]) => idle.test(program.replace(/^.*\//, "")));
  if (isIdle && after.command !== before?.command) return [`${gate} runs nothing that could fail.`];
  const inCommand = signs.flatMap(([find, meaning]) => {
    const found = gained(find, before?.command ?? "", after.command);
    return found ? `${gate} ${meaning}: ${found}` : [];
  });
  const isUnreported = before?.report && !after.report;
  return [
    ...inCommand,
    ...(isUnreported ? [`${gate} has lost its report, which showed that tests ran.`] : []),
  ];
}

const allGates = (manifest: Manifest): PlannedGate[] => gatesFor(manifest, Object.keys(manifest.components));
const variablesOf = ({ env }: Manifest): string =>
  Object.values(env)
    .map((value) => `env ${JSON.stringify(value)}`)
    .join("\n");

/** The blocking gates of `after` that stand for a gate of `before`, or for the floor, and run another command. */
export const rewrittenGates = (before: Manifest, after: Manifest): PlannedGate[] =>
  allGates(after).filter(({ name, command, blocking, floor }) => {
    const earlier = allGates(before).find((it) => it.name === name);
    return blocking && (earlier ? earlier.command !== command : floor);
  });

/**
 * Says where `after` checks less than `before`. A sentence is a reason to doubt a green proof, and a person judges it.
 *
 * @example
 * weakenings(manifestWith("npm test"), manifestWith("npm test || true")); // ["The gate test can now pass after a failure: || true"]
 */
export function weakenings(before: Manifest, after: Manifest): string[] {
  const [earlier, later] = [allGates(before), allGates(after)];
  const heirOf = ({ name, command }: PlannedGate): PlannedGate | undefined =>
    later.find((it) => it.name === name) ?? later.find((it) => it.command === command);
  const switches = Object.keys(after.env).filter(
    (name) => skipsTests.test(name) && after.env[name] !== before.env[name],
  );
  const options = [gained(narrowingsIn, variablesOf(before), variablesOf(after)), ...switches]
    .filter(Boolean)
    .join(", ");
  return [
    ...(meetsFloor(after) ? [] : ["It has no test gate."]),
    ...earlier.flatMap((gate) => {
      const heir = heirOf(gate);
      if (!gate.blocking) return [];
      return heir ? weakeningsOfGate(gate, heir) : `The gate ${gate.name} is gone.`;
    }),
    ...later
      .filter((gate) => gate.floor && !earlier.some((it) => it.name === gate.name))
      .flatMap((gate) => weakeningsOfGate(undefined, gate)),
    ...(options ? [`Its env may now leave something out: ${options}`] : []),
  ];
}
