import { randomBytes } from "node:crypto";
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
import { admitAddresses, withMaskedAddresses } from "../core/formats/address-secrets.ts";
import { isHostKind, isRemoteAddress } from "../core/formats/repository-address.ts";
import { liveBox } from "../core/lifecycle/kernel.ts";
import { cacheKeyFor } from "../core/policy/cache-key.ts";
import { processBoxesOff } from "../core/policy/process-boxes.ts";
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
import { addTask, dropTask, projectsBeingChecked } from "../db/tasks.ts";
import { action, type Call, nothing, projectField, whole } from "./action.ts";
import { impliedForge, refuseClashes, refuseRenumbering, refuseUnchosenPush } from "./project-hosts.ts";
import { removeUnusedCaches, repositoryResult, StillFetching } from "./tasks.ts";

const projectSchema = projectSettingsSchema.extend({ name: projectNameSchema });
const savedSchema = z.object({ project: projectSchema, checks: z.array(checkSchema) });

function repositoryAddress({ repo, forge }: Project): string {
  // Its provider reads it, and refuses what is none.
  if (isHostKind(forge)) return repo;
  if (repo.startsWith("file:///")) return resolve(fileURLToPath(repo));
  if (isAbsolute(repo)) return resolve(repo);
  if (isRemoteAddress(repo)) return repo;
  throw new Refusal(
    "invalid",
    `${repo} is not a repository's address.`,
    "Give an absolute path, or an HTTPS or SSH address. For owner/name, add --forge github or --forge gitea.",
  );
}

const sameRepository = (a: Project, b: Project): boolean =>
  a.repo === b.repo && a.forge === b.forge && a.forgeUrl === b.forgeUrl;

/** Another address gets caches of its own. A try that ran out of time has begun to fill them. */
async function withCacheKey({ db }: Call, project: Project, before?: Project): Promise<Project> {
  if (before && sameRepository(before, project)) return project;
  const tried = (await projectsBeingChecked(db)).find(
    (it) => it.name === project.name && sameRepository(it, project),
  );
  return {
    ...project,
    cacheKey: tried?.cacheKey ?? cacheKeyFor(project.name, randomBytes(6).toString("hex")),
  };
}

function refuseProcessBox({ processBoxes }: Call, project: Project, before?: Project): void {
  const isProcess = (it?: Project): boolean => it?.box === "process" && it.runner === null;
  // One that has it already can be changed in other ways. The sandbox refuses its boxes.
  if (!processBoxes && isProcess(project) && !isProcess(before)) throw processBoxesOff(project.name);
}

const shown = ({ cacheKey: _, ...project }: Project): Project => withMaskedAddresses(project);

/** Refuses what no job could work with, and else stores it. What a person can still put right comes back as checks. */
async function save(
  call: Call,
  settings: Project,
  store: (project: Project) => Promise<void>,
  before?: Project,
): Promise<{ project: Project; checks: Check[] }> {
  const project = await withCacheKey(call, { ...settings, repo: repositoryAddress(settings) }, before);
  call.portsOf(project);
  refuseProcessBox(call, project, before);
  refuseClashingSurroundings(project);
  await refuseClashes(call, project);
  if (before) await refuseRenumbering(call, before, project);

  // The task's row keeps the mirror that it fetches from being removed.
  const task = await addTask(call.db, "check_project", { project });
  const release = async (leavesCaches: boolean): Promise<void> => {
    await dropTask(call.db, task);
    if (leavesCaches && project.cacheKey !== before?.cacheKey) await removeUnusedCaches(call);
  };
  const waiting = { repo: project.repo, remedy: "Nothing was saved. Try again in a moment." };
  let checks: Check[];
  try {
    ({ checks } = await repositoryResult<"check_project">(call, task, waiting));
    await store(project);
  } catch (error) {
    if (!(error instanceof StillFetching)) await release(true);
    throw error;
  }
  await release(before !== undefined);
  return { project: shown(project), checks };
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

export const projectActions = {
  "project.add": action({
    summary: "Register a repository as a project",
    role: "admin",
    input: projectSchema.partial().required({ name: true, repo: true }),
    output: savedSchema,
    audit: withMaskedAddresses,
    async run(call, given) {
      if ((await listProjects(call.db)).some(({ name }) => name === given.name)) throw nameTaken(given.name);
      const merged = {
        ...defaultProjectSettings,
        ...impliedBy(given),
        ...impliedForge(given),
        ...admitAddresses(given),
      };
      refuseUnchosenPush(merged, given);
      return save(call, merged, (project) => insertProject(call.db, project));
    },
  }),

  "project.set": action({
    summary: "Change a project's settings. They hold from each job's next box on",
    role: "admin",
    input: projectSchema.partial().required({ name: true }),
    output: savedSchema,
    audit: withMaskedAddresses,
    async run(call, given) {
      const before = await readProject(call.db, given.name);
      const store = async (project: Project): Promise<void> => {
        await refuseInMidCommand(call, before, project);
        await updateProject(call.db, project);
        await restartPoll(call.db, project);
      };
      const merged = { ...before, ...impliedBy(given), ...admitAddresses(given, before) };
      refuseUnchosenPush(merged, given, before);
      return save(call, merged, store, before);
    },
  }),

  "project.remove": action({
    summary: "Delete a project with its cards, logs, unmerged work and caches. Its repository is not touched",
    role: "admin",
    input: z.strictObject({ name: projectField }),
    output: z.object({ removed: z.string() }),
    audit: whole,
    async run(call, { name }) {
      await readProject(call.db, name);
      await deleteProject(call.db, name);
      await removeUnusedCaches(call);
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
        ...shown(project),
        problem: (await readPoll(db, project.name))?.problem ?? null,
      });
      return Promise.all((await listProjects(db)).map(withProblem));
    },
  }),
};
