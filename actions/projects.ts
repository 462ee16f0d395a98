import { isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { sameHarnesses } from "../core/contracts/agents.ts";
import { type Check, checkSchema } from "../core/contracts/check.ts";
import {
  defaultProjectSettings,
  type Project,
  projectNameSchema,
  projectSettingsSchema,
} from "../core/contracts/project.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { isHostKind } from "../core/formats/repository-address.ts";
import { liveBox } from "../core/lifecycle/kernel.ts";
import { redact } from "../core/policy/secrets.ts";
import { refuseClashingSurroundings } from "../core/policy/surroundings.ts";
import { followedJobs } from "../db/jobs.ts";
import { readPoll, restartPoll } from "../db/polls.ts";
import {
  deleteProject,
  insertProject,
  listProjects,
  nameTaken,
  readProject,
  updateProject,
} from "../db/projects.ts";
import { action, type Call, nothing, projectField, whole } from "./action.ts";
import { impliedForge, refuseClashes, refuseRenumbering } from "./project-hosts.ts";
import { inRepository } from "./tasks.ts";

const projectSchema = projectSettingsSchema.extend({ name: projectNameSchema });
const savedSchema = z.object({ project: projectSchema, checks: z.array(checkSchema) });

function repositoryAddress({ repo, forge }: Project): string {
  // Its provider reads it, and refuses what is none.
  if (isHostKind(forge)) return repo;
  if (repo.startsWith("file:///")) return resolve(fileURLToPath(repo));
  if (isAbsolute(repo)) return resolve(repo);
  if (/^https?:\/\/[^/]*:[^/]*@/.test(repo)) {
    throw new Refusal(
      "invalid",
      "The repository's address holds a password.",
      "Leave it out, and give the worker's user a git credential helper or an SSH key.",
    );
  }
  if (/^(https?|ssh|git):\/\/\w|^[\w][\w.@-]*:[^:]/.test(repo)) return repo;
  throw new Refusal(
    "invalid",
    `${repo} is not a repository's address.`,
    "Give an absolute path, or an HTTPS or SSH address. For owner/name, add --forge github or --forge gitea.",
  );
}

/** Refuses what no job could work with. What a person can still put right comes back as checks. */
async function examine(call: Call, project: Project, before?: Project): Promise<Check[]> {
  call.portsOf(project);
  refuseClashingSurroundings(project);
  await refuseClashes(call, project);
  if (before) await refuseRenumbering(call, before, project);
  const waiting = { repo: project.repo, remedy: "Nothing was saved. Try again in a moment." };
  return (await inRepository(call, "check_project", { project }, waiting)).checks;
}

const impliedBy = ({ command }: Partial<Project>): Partial<Project> =>
  command ? { harness: "command" } : {};

/** A running command is found through the box's kind, and read through the harness's. */
async function refuseInMidCommand({ db }: Call, before: Project, after: Project): Promise<void> {
  if (before.box === after.box && before.runner === after.runner && sameHarnesses(before, after)) return;
  const busy = (await followedJobs(db)).find((job) => job.project === before.name && liveBox(job));
  if (!busy) return;
  throw new Refusal(
    "conflict",
    `Card ${busy.card} is running in a box, so the kinds of box and harness cannot change now.`,
    `Try again after: beeverforge card wait ${before.name} ${busy.card}`,
  );
}

const withoutPassword = <T extends { repo?: string }>(input: T): T => ({
  ...input,
  repo: input.repo && redact(input.repo.replace(/:\/\/[^/]*:[^/]*@|(?<=https?):\/\/[^/]*@/, "://"), []),
});

export const projectActions = {
  "project.add": action({
    summary: "Register a repository as a project",
    role: "admin",
    input: projectSchema.partial().required({ name: true, repo: true }),
    output: savedSchema,
    audit: withoutPassword,
    async run(call, given) {
      if ((await listProjects(call.db)).some(({ name }) => name === given.name)) throw nameTaken(given.name);
      const merged = { ...defaultProjectSettings, ...impliedBy(given), ...impliedForge(given), ...given };
      const project = { ...merged, repo: repositoryAddress(merged) };
      const checks = await examine(call, project);
      await insertProject(call.db, project);
      return { project, checks };
    },
  }),

  "project.set": action({
    summary: "Change a project's settings. They hold from each job's next box on",
    role: "admin",
    input: projectSchema.partial().required({ name: true }),
    output: savedSchema,
    audit: withoutPassword,
    async run(call, given) {
      const before = await readProject(call.db, given.name);
      const merged = { ...before, ...impliedBy(given), ...given };
      const project = { ...merged, repo: repositoryAddress(merged) };
      const checks = await examine(call, project, before);
      await refuseInMidCommand(call, before, project);
      await updateProject(call.db, project);
      await restartPoll(call.db, project);
      return { project, checks };
    },
  }),

  "project.remove": action({
    summary: "Delete a project with its cards, logs and unmerged work. Its repository is not touched",
    role: "admin",
    input: z.strictObject({ name: projectField }),
    output: z.object({ removed: z.string() }),
    audit: whole,
    async run({ db }, { name }) {
      await readProject(db, name);
      await deleteProject(db, name);
      return { removed: name };
    },
  }),

  "project.list": action({
    summary: "Every project with its settings",
    role: "viewer",
    tool: true,
    input: nothing,
    output: z.array(
      projectSchema.extend({
        problem: z.string().nullable().describe("Why its tracker or forge cannot be read"),
      }),
    ),
    async run({ db }) {
      const withProblem = async (project: Project) => ({
        ...project,
        problem: (await readPoll(db, project.name))?.problem ?? null,
      });
      return Promise.all((await listProjects(db)).map(withProblem));
    },
  }),
};
