import type { Tools } from "../stack.ts";
import { allTools, IN_DEFAULT_IMAGE, type Tool, toolchains } from "../toolchains.ts";
import { BROWSER, RUNNER } from "./commands.ts";
import { SECRET } from "./expressions.ts";
import type { Job, Omission } from "./job.ts";
import { UNUSUAL } from "./matrix.ts";
import type { Part, Reading } from "./parts.ts";

// CI runs many jobs on many machines, and a manifest has one box. The job with the everyday tests decides what that
// box is. The other jobs add their checks, as far as those can run in it.

const SIDELINE =
  /cover|leak|integration|acceptance|smoke|bench|fuzz|perf|stress|\bload\b|docs?\b|example|release|mutation/i;
const isPreparation = ({ kind }: Part): boolean => kind === "install" || kind === "prepare";
const isTest = ({ kind }: Part): boolean => kind === "test";
const hasRunner = ({ reach }: Part): boolean =>
  [...reach.own, ...reach.reached].some((it) => RUNNER.test(it));
const hasSecrets = ({ env }: Reading): boolean => [...env.values()].some(({ value }) => SECRET.test(value));
const titleOf = ({ name, source }: Job): string =>
  `${name} ${source.file.replace(/.*\//, "")}`.replaceAll("_", " ");

export const toolsOf = (parts: Part[]): Tool[] =>
  allTools.filter((tool) =>
    parts.some(({ reach }) => reach.programs.some((it) => toolchains[tool].programs.includes(it))),
  );

/** Why a job is of no use as a whole, if it is not. */
export function objectionTo({ name }: Job): string | null {
  if (/deploy|publish|release/i.test(name) && !/test|lint|check/i.test(name))
    return "It deploys or publishes.";
  return BROWSER.test(name) && !/unit|lint/i.test(name)
    ? "It runs browser or end-to-end tests, which are not the unit tests."
    : null;
}

/** How much a job looks like the one with the everyday tests. */
function score(reading: Reading): number {
  const { job, parts, omissions } = reading;
  const tests = parts.filter(isTest);
  const title = titleOf(job);
  const signs: [boolean, number][] = [
    [tests.length > 0, 100],
    [tests.some(hasRunner), 4],
    [/unit/i.test(job.name), 2],
    [/test|spec/i.test(job.name), 1],
    [tests.some(({ folder }) => !folder), 1],
    [job.isFiltered, -1],
    [omissions.some(({ isNeeded }) => isNeeded), -1],
    [hasSecrets(reading), -2],
    [(SIDELINE.test(title) && !/unit/i.test(title)) || UNUSUAL.test(title), -4],
    [tests.every(({ advisory }) => advisory), -8],
  ];
  return signs.reduce((sum, [holds, points]) => sum + (holds ? points : 0), 0);
}

/** Whether a part gives a verdict on the code, and is not only on the way to one. */
const judges = ({ kind }: Part): boolean => !/install|prepare|build|other/.test(kind);

/** In a job called `test`, a last command that nothing is known about runs the tests. */
function withNamedCheck(reading: Reading): Reading {
  const kind = (["test", "lint", "format", "check"] as const).find((it) =>
    new RegExp(`\\b${it}`, "i").test(reading.job.name.replaceAll("_", " ")),
  );
  const last = reading.parts.findLast((it) => it.kind === "other");
  const isOpen = kind && last && !reading.parts.some(judges) && reading.omissions.every((it) => !it.deploys);
  return isOpen
    ? { ...reading, parts: reading.parts.map((it) => (it === last ? { ...it, kind } : it)) }
    : reading;
}

const imageName = ({ container }: Job): string => container?.value.replace(/[:@][^/]*$/, "") ?? "";

/** Why another job's commands would not run in the main job's box, if they would not. */
function misfit(other: Reading, main: Reading, tools: Tools): string | null {
  const lacking = other.omissions.find(
    (it) => it.isNeeded && !main.omissions.some(({ source }) => source.value === it.source.value),
  );
  if (lacking) return `It depends on ${lacking.source.at}, which is left out. ${lacking.why}`;
  if (tools === "own") return null;
  const image = imageName(other.job);
  if (image && image !== imageName(main.job) && !allTools.some((it) => toolchains[it].images.test(image)))
    return `It runs in another image, ${image}.`;
  const present = [...toolsOf(main.parts), ...main.job.tools.map(({ tool }) => tool)];
  const missing = toolsOf(other.parts).filter((it) => !present.includes(it));
  const fitsDefault = [...present, ...missing].every((it) => it in IN_DEFAULT_IMAGE);
  if (missing.length > 0 && !fitsDefault)
    return `It needs ${missing.map((it) => toolchains[it].name).join(" and ")}, which the tests' image may lack. Add its commands if yours has that.`;
  const isUnusual =
    other.job.tools.some(({ version }) => UNUSUAL.test(version)) ||
    other.parts.some(({ reach }) => reach.own.some((it) => /\+nightly/.test(it)));
  return isUnusual ? "It needs a prerelease of its toolchain." : null;
}

/** Tests of one language in one folder are taken from one job. Others mostly run them again in another way. */
const suiteOf = (part: Part, { job }: Reading): string =>
  [
    part.folder,
    toolsOf([part]),
    /integration/i.test(`${job.name} ${part.name}`) && !/unit/i.test(`${job.name} ${part.name}`)
      ? part.statements[0]?.value
      : "",
  ].join("\0");

export interface Choice {
  /** The main job comes first. Each has only the parts that are taken. */
  taken: Reading[];
  omissions: Omission[];
}

export function choose(readings: Reading[], tools: Tools): Choice {
  const ranked = readings
    .map(withNamedCheck)
    .map((it) => ({ it, score: score(it) + (it.parts.some(judges) ? 50 : 0) }));
  const [main, ...others] = ranked.sort((a, b) => b.score - a.score).map(({ it }) => it);
  const choice: Choice = { taken: [], omissions: [] };
  const suites = new Set<string>();
  let hasBuild = false;
  for (const reading of main ? [main, ...others] : []) {
    const { job, omissions } = reading;
    const isMain = reading === main;
    const dropped: Omission[] = [];
    const isWanted = (part: Part): boolean => {
      const [source = job.source] = part.statements;
      const isRepeat =
        suites.has(suiteOf(part, reading)) ||
        (toolsOf([part]).length === 0 &&
          !hasRunner(part) &&
          !part.folder &&
          !/integration|unit/i.test(job.name));
      const why =
        !isTest(part) || isMain
          ? null
          : hasSecrets(reading)
            ? "Its job has secrets, which these tests may need."
            : isRepeat
              ? `It runs tests in another way than ${main?.job.source.value} (${main?.job.source.at}), whose tests are taken.`
              : null;
      if (why) dropped.push({ source, why });
      return !why;
    };
    const wanted = reading.parts.filter(isWanted);
    const deploys = omissions.some((it) => it.deploys);
    const isOnlyBuild =
      !hasBuild &&
      !deploys &&
      dropped.length === 0 &&
      !UNUSUAL.test(titleOf(job)) &&
      !SIDELINE.test(titleOf(job)) &&
      !BROWSER.test(titleOf(job));
    const last = wanted.findLastIndex(
      (it) => judges(it) || (it.kind === "build" && (isMain ? !deploys : isOnlyBuild)),
    );
    const why =
      last < 0
        ? null
        : main && !isMain && misfit({ ...reading, parts: wanted.slice(0, last + 1) }, main, tools);
    if (last < 0 || why) {
      const causes = [...dropped, ...omissions.filter((it) => !it.isNeeded)];
      const hasCommands = reading.parts.some((it) => !isPreparation(it));
      choice.omissions.push(
        ...(why
          ? [{ source: job.source, why }]
          : causes.length > 0
            ? causes
            : omissions.length > 0
              ? omissions
              : hasCommands
                ? [
                    {
                      source: job.source,
                      why: "None of its commands is a check that the draft lacks, as far as can be told.",
                    },
                  ]
                : []),
      );
      continue;
    }
    const after = wanted
      .slice(last + 1)
      .map(({ statements: [source = job.source] }) => ({
        source,
        why: "It comes after the job's last check.",
      }));
    const parts = wanted.slice(0, last + 1);
    for (const part of parts.filter(isTest)) suites.add(suiteOf(part, reading));
    hasBuild ||= parts.some(
      (it) =>
        it.kind === "build" || (isTest(it) && toolsOf([it]).some((tool) => /rust|java|dotnet|go/.test(tool))),
    );
    choice.taken.push({ ...reading, parts });
    choice.omissions.push(...omissions, ...dropped, ...after);
  }
  return choice;
}
