import { z } from "zod";
import type { DraftLine } from "../contracts/projects/onboarding.ts";
import { objectOf, parseJson, parseObject } from "../formats/json.ts";
import { rewritesFiles, rewriting } from "./rewriting.ts";
import { type Finding, type Folder, line, REPORT, reporting, type Stack, type Tools } from "./stack.ts";

const packageShape = z.object({
  packageManager: z.string().catch(""),
  scripts: z.record(z.string(), z.unknown()).catch({}),
});

interface Manager {
  name: string;
  locks: string[];
  /** The arguments for an install that follows the lock file, and for one without a lock file. */
  locked: string;
  unlocked: string;
}

const npm: Manager = {
  name: "npm",
  locks: ["package-lock.json", "npm-shrinkwrap.json"],
  locked: "ci",
  unlocked: "install --no-package-lock",
};
const frozen = { locked: "install --frozen-lockfile", unlocked: "install" };

/** npm is last, since a stray package-lock.json is what a wrong `npm install` leaves behind. */
const managers: Manager[] = [
  { name: "pnpm", locks: ["pnpm-lock.yaml"], ...frozen },
  { name: "yarn", locks: ["yarn.lock"], ...frozen },
  { name: "bun", locks: ["bun.lock", "bun.lockb"], ...frozen },
  npm,
];

/** Maps each gate to the scripts that may supply it. They run in this order, since tests often need the build. */
const gates = {
  build: ["build"],
  typecheck: ["typecheck", "type-check", "check-types", "test:types"],
  format: ["format:check", "format-check", "check:format", "fmt:check", "prettier:check"],
  lint: ["lint:ci", "lint", "lint:check"],
  test: ["test:ci", "test", "test:unit", "test-unit"],
};

/** Recognises the test script that `npm init` writes, and any other that only prints and exits. */
const isPlaceholder = (script: string): boolean =>
  script
    .replace(/"[^"]*"|'[^']*'/g, "")
    .split(/&&|\|\||;/)
    .every((part) => /^(echo\b[^|]*|exit\b.*|true|false|:|)$/.test(part.trim()));

/** A script together with those that it runs, by name, by a pattern such as `lint:*`, or as its hooks. */
function withCalled(scripts: Record<string, unknown>, first: string): string {
  const names = Object.keys(scripts).slice(0, 500);
  const reached = new Set([first]);
  for (const name of reached) {
    const calls =
      String(scripts[name]).match(/\b(?:npm|pnpm|yarn|bun|run-[sp]|concurrently)\b[^&|;]*/g) ?? [];
    const words = calls.flatMap((call) => call.split(/[\s"']+(?:p?npm:)?/));
    const starts = words.filter((word) => /:\*+$/.test(word)).map((word) => word.replace(/\*+$/, ""));
    const named = new Set([...words, `pre${name}`, `post${name}`]);
    for (const other of names)
      if (named.has(other) || starts.some((start) => other.startsWith(start))) reached.add(other);
  }
  return [...reached].map((name) => scripts[name]).join("\n");
}

/** The scripts of a workspace's members that a root script may hand over to, as `pnpm -r lint` does. */
function inMembers(folder: Folder, script: string): string[] {
  if (!/ (-r|-F|-w|--recursive|--filter|--workspaces?)\b|\b(turbo|lerna|nx|workspaces?) /.test(script))
    return [];
  const words = new Set(script.split(/\s+/));
  return folder.paths
    .filter((path) => path.endsWith("/package.json"))
    .flatMap((path) => {
      const scripts = objectOf(parseObject(folder.text(path)).scripts);
      return [...words]
        .filter((word) => Object.hasOwn(scripts, word))
        .map((word) => withCalled(scripts, word));
    });
}

const onlyLints = (script: string): boolean =>
  script
    .split("&&")
    .every((part) => /^(npx |npm run |pnpm |yarn )?(\w*lint|prettier|biome)/.test(part.trim()));

/** The scripts that may supply a gate, the best first. */
function candidates(gate: string, names: string[], scripts: Record<string, unknown>): string[] {
  const all = Object.keys(scripts);
  if (gate === "typecheck")
    return [
      ...names,
      ...all.filter((name) => /^(vue-)?tsc (?!.* (-w|--watch)\b).*--noEmit/.test(` ${scripts[name]}`.trim())),
    ];
  // Beside a script for browser tests, `test` may run those too, and a box has no browser.
  const hasBrowserTests = all.some((name) => /^test[:-](e2e|browser)/.test(name));
  const isAll = /^(vitest|jest)( run)?$|e2e|browser/.test(String(scripts.test));
  return gate === "test" && hasBrowserTests && isAll ? ["test:unit", "test-unit", ...names] : names;
}

const bunReport = `--reporter=junit --reporter-outfile=${REPORT}`;

/** Runners with a JUnit reporter of their own. Jest has none. */
const reporters: [runner: RegExp, options: string][] = [
  [/^vitest\b/, `--reporter=default --reporter=junit --outputFile.junit=${REPORT}`],
  [/^mocha\b/, `--reporter xunit --reporter-option output=${REPORT}`],
  [/^bun test\b/, bunReport],
];
const nodeReport = `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=${REPORT}`;

/** Options after a script's name go to its last command, so that command has to be the test runner. */
export function testLine(command: string, script: string, reason: string): DraftLine {
  const last = (script.split("&&").at(-1) ?? "")
    .trim()
    .replace(/^(?:(?:cross-env|npx|c8|nyc|\w+=\S*) +)+/, "");
  if (/reporter|NODE_OPTIONS|[|;&>]|\bcd | -R /.test(script.replaceAll("&&", "")))
    return line("test", command, reason);
  // Node takes no option after the names of files.
  if (/^(?:node|tsx)\b.* --test\b/.test(last) && script.split("--test ").length <= 2)
    return reporting(`NODE_OPTIONS="${nodeReport}" ${command}`, reason);
  const options = reporters.find(([runner]) => runner.test(last))?.[1];
  if (!options) return line("test", command, reason);
  return reporting(`${command}${command.startsWith("npm ") ? " --" : ""} ${options}`, reason);
}

function install(folder: Folder, manager: Manager, declared: string): { args: string; reason: string } {
  const lock = manager.locks.find(folder.has);
  const named = declared.startsWith(`${manager.name}@`) ? `package.json names ${manager.name}, and ` : "";
  if (!lock)
    return {
      args: manager.unlocked,
      reason: `${named || "package.json lists the packages, and "}there is no lock file.`,
    };
  const isBerry = /^yarn@([2-9]|\d\d)/.test(declared) || folder.has(".yarnrc.yml");
  return {
    args: manager.name === "yarn" && isBerry ? "install --immutable" : manager.locked,
    reason: `${named}${lock} is ${named ? "its" : `${manager.name}'s`} lock file.`,
  };
}

function infer(folder: Folder, tools: Tools): Finding | null {
  if (!folder.has("package.json")) return null;
  const found = packageShape.safeParse(parseJson(folder.text("package.json"))).data;
  if (!found) return { name: "Node", lines: [], untested: "package.json is not a JSON object." };
  const { packageManager, scripts } = found;
  const manager =
    managers.find(({ name }) => packageManager.startsWith(`${name}@`)) ??
    managers.find(({ locks }) => locks.some(folder.has)) ??
    npm;
  const fetched = manager.name === "bun" && tools === "default image";
  const program = fetched ? "npx --yes bun" : manager.name;
  const { args, reason } = install(folder, manager, packageManager);
  const how = fetched ? " The default image has no bun, so npx fetches it." : "";
  const lines = [line("setup", `${program} ${args}`, reason + how)];

  const isReal = (name: string): boolean =>
    typeof scripts[name] === "string" && !isPlaceholder(scripts[name]);
  const whole = (name: string): string => {
    const own = withCalled(scripts, name);
    return [own, ...inMembers(folder, own)].join("\n");
  };
  const rewrites = (name: string): boolean => rewritesFiles(whole(name));
  const doubts: string[] = [];
  for (const [gate, names] of Object.entries(gates)) {
    const real = candidates(gate, names, scripts).filter(isReal);
    // A build may format what it generates, and no job starts without tests.
    const script =
      real.find((name) => !rewrites(name)) ?? (/^(build|test)$/.test(gate) ? real[0] : undefined);
    if (real[0] && gate !== "build" && real.every(rewrites))
      doubts.push(rewriting(`The ${real[0]} script`, script !== undefined));
    // `bun test` is Bun's own runner, not the script.
    const run = script === "test" && manager.name !== "bun" ? "test" : `run ${script}`;
    if (!script) continue;
    const [command, why] = [`${program} ${run}`, `package.json has a ${script} script.`];
    lines.push(gate === "test" ? testLine(command, String(scripts[script]), why) : line(gate, command, why));
  }
  const hasTestFiles = folder.paths.some((path) => /[._](test|spec)\.[cm]?[jt]sx?$/.test(path));
  if (manager.name === "bun" && !gates.test.some(isReal) && hasTestFiles)
    lines.push(
      reporting(`${program} test ${bunReport}`, "There are test files, and Bun has a runner of its own."),
    );
  const untested =
    "test" in scripts
      ? "The test script in package.json is a placeholder, which tests nothing."
      : "package.json has no test script.";
  const tests = candidates("test", gates.test, scripts).find(isReal) ?? "";
  const needsBrowser = /\b(playwright test|cypress run)\b/.test(whole(tests));
  if (needsBrowser) doubts.push(`The ${tests} script runs browser tests, so the image needs their browsers.`);
  if (/--watch(All)?(?![\w=-])/.test(String(scripts[tests])))
    doubts.push(
      `The ${tests} script watches for changes, so its gate would never end. Give a command that runs the tests once.`,
    );
  const doubt = doubts.join(" ") || undefined;
  return {
    name: `Node (${manager.name})`,
    lines,
    untested,
    doubt,
    isTooling: needsBrowser || onlyLints(String(scripts[tests])),
  };
}

export const node: Stack = { reads: /^package\.json$/, infer };
