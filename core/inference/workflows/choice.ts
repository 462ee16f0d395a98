import type { Tools } from "../stack.ts";
import { allTools, IN_DEFAULT_IMAGE, type Tool, toolchains } from "../toolchains.ts";
import { RUNNER, WHOLE_CI } from "./commands.ts";
import { SECRET } from "./expressions.ts";
import type { Job, Omission } from "./job.ts";
import { UNUSUAL } from "./matrix.ts";
import { BROWSER, DEPLOYING, FOR_BROWSER, LIVE, OPTIONAL_SECRET } from "./obstacles.ts";
import type { Part, Reading } from "./parts.ts";

// CI runs many jobs on many machines, and a manifest has one box. The job with the everyday tests decides what that
// box is. The other jobs add their checks, as far as those can run in it.

const SIDELINE =
  /cover|leak|integration|acceptance|smoke|bench|fuzz|perf|stress|\bload\b|docs?\b|example|release|external|mutation|\bsize/i;
const isPreparation = ({ kind }: Part): boolean => kind === "install" || kind === "prepare";
const isTest = ({ kind }: Part): boolean => kind === "test";
const hasRunner = ({ reach }: Part): boolean =>
  [...reach.own, ...reach.reached].some((it) => RUNNER.test(it));
const secretsOf = ({ env }: Reading): string[] =>
  [...env].flatMap(([name, { value }]) => (SECRET.test(value) ? name : []));
const titleOf = ({ name, source }: Job): string =>
  `${name} ${source.file.replace(/.*\//, "")}`.replaceAll("_", " ");

export const toolsOf = (parts: Part[]): Tool[] =>
  allTools.filter((tool) =>
    parts.some(({ reach }) => reach.programs.some((it) => toolchains[tool].programs.includes(it))),
  );

/** Why a job is of no use as a whole, if it is not. */
export function objectionTo(job: Job): string | null {
  const { name } = job;
  // In `deploy-to-test`, the test is a place.
  const rest = name.replace(/(?:deploy|publish|release)[-_ ]to[-_ ]\w+|latest/gi, "");
  if (/deploy|publish|release/i.test(name) && !/test|lint|check/i.test(rest)) return DEPLOYING;
  return BROWSER.test(titleOf(job)) && !/unit|lint/i.test(name) ? FOR_BROWSER : null;
}

/** How much a job looks like the one with the everyday tests. */
function score(reading: Reading, usual: Set<string>): number {
  const { job, parts, omissions } = reading;
  const tests = parts.filter(isTest);
  const title = titleOf(job);
  const signs: [boolean, number][] = [
    [tests.length > 0, 100],
    [parts.some(judges), 50],
    [tests.some(hasRunner), 2],
    [
      tests.some(({ reach }) =>
        reach.own.some((it) => RUNNER.test(it) || WHOLE_CI.test(it) || /test|spec|unit/.test(it)),
      ),
      2,
    ],
    [/^tests?\b(?![-:])/i.test(job.name), 1],
    [
      tests.some(({ reach }) =>
        reach.programs.some((it) => usual.has(it) || usual.has(it.replace(/w$/, ""))),
      ),
      0.5,
    ],
    [/unit/i.test(job.name), 2],
    [/test|spec/i.test(job.name), 1],
    [toolsOf(tests).some((tool) => toolchains[tool].programs.some((it) => usual.has(it))), 2],
    [tests.some(({ folder }) => !folder), 2],
    [job.isFiltered, -1],
    [omissions.some(({ isNeeded }) => isNeeded), -1],
    [secretsOf(reading).length > 0, -3],
    [(SIDELINE.test(title) && !/unit/i.test(title)) || UNUSUAL.test(title), -4],
    [tests.every(({ advisory }) => advisory), -8],
  ];
  return signs.reduce((sum, [holds, points]) => sum + (holds ? points : 0), 0);
}

/** Whether a part gives a verdict on the code, and is not only on the way to one. */
const judges = ({ kind }: Part): boolean => !/install|prepare|build|other/.test(kind);

/** In a job called `test`, a last command that nothing is known about runs the tests. */
function withNamedCheck(reading: Reading, name: string): Reading {
  const kind = (["test", "lint", "format", "check"] as const).find((it) =>
    new RegExp(`\\b${it}`, "i").test(name.replaceAll("_", " ")),
  );
  const last = reading.parts.findLast(
    (it) => it.kind === "other" || (it.kind === "check" && kind === "test"),
  );
  const isOpen =
    kind &&
    last &&
    !reading.parts.some((it) => it !== last && judges(it) && (kind !== "test" || isTest(it))) &&
    reading.omissions.every((it) => !it.deploys);
  return isOpen
    ? { ...reading, parts: reading.parts.map((it) => (it === last ? { ...it, kind } : it)) }
    : reading;
}

const imageName = ({ container }: Job): string => container?.value.replace(/[:@][^/]*$/, "") ?? "";
const withoutVersions = (name: string): string => name.replace(/[\d.]+/g, "");

/** Why another job's commands would not run in the main job's box, if they would not. */
function misfit(other: Reading, main: Reading, tools: Tools): string | null {
  const lacking = other.omissions.find(
    (it) => it.isNeeded && !main.omissions.some(({ source }) => source.value === it.source.value),
  );
  if (lacking) return `It depends on ${lacking.source.at}, which is left out. ${lacking.why}`;
  const isForChecks = /lint|check|static|format|test|analy|quality|valid/i.test(other.job.name);
  if (
    /perf|bench|\bsize/i.test(other.job.name) ||
    (!isForChecks && other.parts.some(({ kind }) => kind === "other"))
  )
    return "It is not known to be a check.";
  const installs = ({ parts }: Reading): string[] =>
    parts.filter(isPreparation).flatMap(({ statements }) => statements);
  if (UNUSUAL.test(titleOf(other.job)) && installs(other).some((it) => !installs(main).includes(it)))
    return "It tries other versions or platforms than the tests.";
  const edits = other.parts
    .flatMap(({ statements }) => statements)
    .filter((it) => /^sed (?:-\w+ )*-i/.test(it));
  if (edits.some((it) => !installs(main).includes(it))) return "It edits the repository's files for itself.";
  if (tools === "own") return null;
  const image = imageName(other.job);
  if (
    image &&
    withoutVersions(image) !== withoutVersions(imageName(main.job)) &&
    !allTools.some((it) => toolchains[it].images.test(image))
  )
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

const isIntegration = ({ name }: Job): boolean => /integration/i.test(name) && !/unit/i.test(name);

const languageOf = (part: Part, { tools }: Job): string => toolsOf([part])[0] ?? tools[0]?.tool ?? "";

/** Whether tests are those that are taken already, run in another way. So are all of one language in one folder. */
function repeats(part: Part, { job }: Reading, taken: Reading[]): boolean {
  const tools = languageOf(part, job);
  if (job.share && job.source.at === taken[0]?.job.source.at && job.share !== taken[0].job.share)
    return false;
  if (isIntegration(job) !== taken.some((it) => isIntegration(it.job))) return false;
  return taken.some((other) =>
    other.parts.some(
      (it) => isTest(it) && it.folder === part.folder && (!tools || languageOf(it, other.job) === tools),
    ),
  );
}

/** Why one part of a job is left out beside the jobs that are taken already, if it is. */
function objectionBeside(part: Part, reading: Reading, taken: Reading[]): string | null {
  const [main] = taken;
  const isLive = isTest(part) && LIVE.test(`${part.statements} ${part.name}`);
  // A command that nothing is known about may be what the secret is for.
  const mayUse = (name: string): boolean =>
    isLive || (part.kind === "other" && !OPTIONAL_SECRET.test(reading.env.get(name)?.value ?? ""));
  const secret = secretsOf(reading).find((it) => mayUse(it) || (main && !secretsOf(main).includes(it)));
  if (secret && /test|check|other/.test(part.kind))
    return `Its job has the secret ${secret}, which it may need.`;
  return main && isTest(part) && repeats(part, reading, taken)
    ? `It is a variant of the tests that are taken, from ${main.job.source.at}.`
    : null;
}

/** Whether a job that only builds adds something. Tests of a compiled language build the code anyway. */
function mayOnlyBuild({ job }: Reading, taken: Reading[]): boolean {
  const builds = (part: Part): boolean =>
    part.kind === "build" ||
    (isTest(part) && toolsOf([part]).some((tool) => /rust|java|dotnet|go/.test(tool)));
  return (
    !taken.some(({ parts }) => parts.some(builds)) &&
    ![UNUSUAL, SIDELINE, BROWSER].some((it) => it.test(titleOf(job)))
  );
}

/** What is taken of a job, up to its last check, and what is left out. */
function select(reading: Reading, taken: Reading[], tools: Tools): Pick<Reading, "parts" | "omissions"> {
  const { job } = reading;
  const [main] = taken;
  const objections = reading.parts.map((part) => objectionBeside(part, reading, taken));
  const wanted = reading.parts.filter((_, index) => !objections[index]);
  const omissions = [
    ...reading.omissions,
    ...reading.parts.flatMap(({ source }, index) =>
      objections[index] ? { source, why: objections[index] } : [],
    ),
  ] as Omission[];
  const isBuildWanted =
    !omissions.some(({ deploys }) => deploys) &&
    (!main || (!objections.some(Boolean) && mayOnlyBuild(reading, taken)));
  const parts = wanted.slice(
    0,
    wanted.findLastIndex((it) => judges(it) || (isBuildWanted && it.kind === "build")) + 1,
  );
  const why = main && parts.length > 0 && misfit({ ...reading, parts }, main, tools);
  if (why) return { parts: [], omissions: [{ source: job.source, why }] };
  const rest = wanted.slice(parts.length).filter((it) => !isPreparation(it));
  const unknown = rest.map(
    ({ source, kind }): Omission => ({
      source,
      why: kind === "build" ? "It only builds." : "It is not known to be a check.",
    }),
  );
  if (parts.length > 0) return { parts, omissions: [...omissions, ...unknown] };
  // Of a job that is not taken, what it would have needed is of no interest.
  const causes = omissions.filter(({ isNeeded }) => !isNeeded);
  const named = [causes, omissions, unknown].find(({ length }) => length > 0) ?? [];
  return { parts, omissions: named.map((it) => ({ ...it, isNeeded: false })) };
}

/**
 * The jobs that a draft takes, each with the parts that it takes. The main job comes first.
 *
 * @param usual The programs of the test gate that the repository's other files give. They decide between equals.
 */
export function choose(
  readings: Reading[],
  tools: Tools,
  usual: Set<string>,
): { taken: Reading[]; omissions: Omission[] } {
  const named = readings.map((it) => withNamedCheck(it, it.job.name));
  // If nothing else is known to run tests, the command that a job such as `ci` ends with does.
  const hasNone = usual.size === 0 && !named.some(({ parts }) => parts.some(isTest));
  const ranked = named
    .map((it) => (hasNone && /^(?:ci|build|main)\b/i.test(it.job.name) ? withNamedCheck(it, "test") : it))
    .map((reading) => ({ reading, points: score(reading, usual) }));
  const taken: Reading[] = [];
  const omissions: Omission[] = [];
  for (const { reading } of ranked.sort((a, b) => b.points - a.points)) {
    const selected = select(reading, taken, tools);
    if (selected.parts.length > 0) taken.push({ ...reading, parts: selected.parts });
    omissions.push(...selected.omissions);
  }
  return { taken, omissions };
}
