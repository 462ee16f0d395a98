import type { Draft, DraftLine } from "../../contracts/projects/onboarding.ts";
import { redact } from "../../policy/secrets/secrets.ts";
import type { CiTools } from "../image.ts";
import type { Tools } from "../stack.ts";
import { toolchains } from "../toolchains.ts";
import { choose, objectionTo, toolsOf } from "./choice.ts";
import { actionsJobs } from "./github.ts";
import { GITLAB_FILE, gitlabJobs } from "./gitlab.ts";
import { type CiService, isOmission, type Job, type Omission } from "./job.ts";
import { linesOf } from "./lines.ts";
import { HOLDS_SECRET, REWRITING } from "./obstacles.ts";
import { type Reading, readJob } from "./parts.ts";
import { budget, type Repository, Unreadable } from "./source.ts";

/** What the workflows that run on pull requests give a draft. */
export interface FromCi extends Pick<Draft, "services" | "serviceReasons" | "leftOut" | "warnings"> {
  lines: DraftLine[];
  /** The files that the lines come from. */
  files: string[];
  folders: string[];
  tools: CiTools;
  /** The programs of those tools that the lines start through scripts. */
  programs: string[];
  /** Commands that must not come back from the repository's other files. */
  refused: string[];
  /** One of CI's checks is left out since it rewrites files. */
  lacksCheck: boolean;
}

const WORKFLOW = /^\.(?:forgejo|gitea|github)\/workflows\/[^/]+\.ya?ml$/;
const OTHER_CI =
  /^(?:Jenkinsfile|(?:\.circleci\/config|\.travis|\.drone|\.woodpecker(?:\/[^/]+)?|\.buildkite\/pipeline|(?:azure|bitbucket)-pipelines)\.ya?ml)$/;
const MOST_FILES = 100;
const MOST_JOBS = 300;
const MOST_STATEMENTS = 3000;
const MOST_NAMED = 60;

/** A forge reads only the first of these folders that it finds, so the later ones are for a mirror. */
export function workflowFiles(paths: string[]): string[][] {
  const all = paths.filter((path) => WORKFLOW.test(path));
  const inFolder = (folder: string): string[] =>
    all.filter((path) => path.startsWith(folder)).slice(0, MOST_FILES);
  return [
    inFolder(".forgejo"),
    inFolder(".gitea"),
    inFolder(".github"),
    paths.filter((it) => it === GITLAB_FILE),
  ];
}

function readAll(
  repository: Repository,
  files: string[],
  tools: Tools,
  usual: Set<string>,
): { taken: Reading[]; omissions: Omission[]; warnings: string[] } {
  const readings: Reading[] = [];
  const omissions: Omission[] = [];
  const warnings: string[] = [];
  const spend = budget(files[0]?.replace(/\/[^/]*$/, "") ?? "", MOST_STATEMENTS, "commands");
  for (const file of files) {
    try {
      const jobs: (Job | Omission)[] =
        file === GITLAB_FILE ? gitlabJobs(repository) : actionsJobs(repository, file);
      if (readings.length + jobs.length > MOST_JOBS)
        throw new Unreadable(file, `it goes past the limit of ${MOST_JOBS} jobs`);
      for (const job of jobs) {
        const why = isOmission(job) ? job.why : objectionTo(job);
        if (why) omissions.push({ source: job.source, why });
        else readings.push(readJob(repository, job as Job, spend));
      }
    } catch (error) {
      // Nesting that is deep enough overflows the stack of a parser.
      if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
      warnings.push(
        (error instanceof Unreadable ? error : new Unreadable(file, "it is nested too deeply")).message,
      );
    }
  }
  const choice = choose(readings, tools, usual);
  // A called workflow's job may be left out for one caller, and taken for another.
  const others = omissions.filter(
    ({ source }) =>
      !readings.some(({ job }) => job.source.at === source.at && job.source.value === source.value),
  );
  return { taken: choice.taken, omissions: [...choice.omissions, ...others], warnings };
}

/** The jobs' services, of which no two can have one name or one port. */
function servicesOf(taken: Reading[], omissions: Omission[]): CiService[] {
  const kept: CiService[] = [];
  for (const service of taken.flatMap(({ services }) => services)) {
    const rival = kept.find(({ name, port }) => name === service.name || port === service.port);
    if (!rival) kept.push(service);
    else if (rival.name !== service.name || rival.image !== service.image)
      omissions.push({
        source: service.source,
        why: `The service ${rival.name} has its name or its port, and a box's services share one network.`,
      });
  }
  return kept;
}

function named(omissions: Omission[]): string[] {
  const telling = omissions.filter(
    ({ source }) => !/^(?:sudo )?apt(?:-get)? (?:-\S+ )*update[^\n]*$/.test(source.value),
  );
  const sentences = telling.map(({ source, why }) => {
    const shown =
      why === HOLDS_SECRET ? source.value.replace(/^(variable \w+|[\w./-]*).*/s, "$1") : source.value;
    const [first = ""] = redact(shown, []).trim().split("\n");
    return `${source.at} (${first.length > 70 ? `${first.slice(0, 70).toWellFormed()}…` : first}): ${why}`;
  });
  const all = [...new Set(sentences)];
  return all.length > MOST_NAMED
    ? [...all.slice(0, MOST_NAMED), `${all.length - MOST_NAMED} more steps and jobs.`]
    : all;
}

/** Says so if the repository has CI, and none of it counts. */
function unread({ paths }: Repository): string[] {
  const file = paths.find((it) => OTHER_CI.test(it));
  if (file) return [`${file} is not read, so the draft is from the other files. Compare the two.`];
  return paths.some((it) => WORKFLOW.test(it))
    ? [
        "No workflow runs checks on pull_request, so the draft is from the other files. Compare it with your CI.",
      ]
    : [];
}

/** Reads the repository's CI. Without one that runs on pull requests, there are no lines. */
export function fromCi(repository: Repository, tools: Tools, usual: Set<string>): FromCi {
  const systems = workflowFiles(repository.paths).map((files) => readAll(repository, files, tools, usual));
  const has =
    (kind: RegExp) =>
    ({ taken }: { taken: Reading[] }): boolean =>
      taken.some(({ parts }) => parts.some((it) => kind.test(it.kind)));
  const chosen = systems.find(has(/test/)) ?? systems.find(has(/./));
  const taken = chosen?.taken ?? [];
  const omissions = chosen?.omissions ?? systems.flatMap((it) => it.omissions);
  const services = servicesOf(taken, omissions);
  const written = linesOf(repository, taken, services);
  const [main] = taken;
  const parts = taken.flatMap((it) => it.parts);
  const used = toolsOf(parts);
  const pins = taken.flatMap(({ job }) =>
    job.tools.filter(({ tool }) => job === main?.job || used.includes(tool)),
  );
  const container = main?.job.container;
  // What the gates may lack comes first.
  const all = [...omissions, ...written.omissions].sort(
    (a, b) => Number(b.isNeeded ?? 0) - Number(a.isNeeded ?? 0),
  );
  return {
    lines: written.lines,
    files: [...new Set(taken.map(({ job }) => job.source.file))],
    folders: [...new Set(parts.map(({ folder }) => folder))],
    tools: {
      versions:
        pins.length > 0 || container
          ? pins
          : used.map((tool) => ({ tool, version: "", source: main?.job.source.at ?? "" })),
      image: container && { name: container.value, source: container.at },
    },
    programs: pins
      .flatMap(({ tool }) => toolchains[tool].programs)
      .filter((it) => parts.some(({ reach }) => reach.programs.includes(it))),
    serviceReasons: Object.fromEntries(
      services.map(({ name, source }) => [name, `CI has it (${source.at}).`]),
    ),
    services: Object.fromEntries(
      services.map(({ name, source: _, moved: __, ...service }) => [name, service]),
    ),
    leftOut: named(all),
    refused: omissions.filter(({ isNeeded }) => !isNeeded).map(({ source }) => source.value),
    lacksCheck: omissions.some(({ why }) => why === REWRITING),
    warnings: [
      ...new Set(systems.flatMap(({ warnings }) => warnings)),
      ...(taken.length + omissions.length === 0 && systems.every((it) => it.warnings.length === 0)
        ? unread(repository)
        : []),
      ...services.flatMap(({ name, port, moved }) =>
        moved
          .filter(([, to]) => to === String(port))
          .map(
            ([from]) =>
              `CI reaches the service ${name} at port ${from}, and a box at ${port}. The draft has the new port, but the repository's own settings may not.`,
          ),
      ),
    ],
  };
}
