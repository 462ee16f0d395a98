import { homedir } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { providerSettings, withProviderDefaults } from "../../adapters/settings.ts";
import { sameHarnesses } from "../../core/contracts/projects/agents.ts";
import { checkSchema } from "../../core/contracts/projects/check.ts";
import {
  defaultProjectSettings,
  fieldsOf,
  type Project,
  projectNameSchema,
  projectSettingsSchema,
} from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { admitAddresses, withMaskedAddresses } from "../../core/formats/address-secrets.ts";
import { followed, liveBoxes } from "../../core/lifecycle/kernel.ts";
import { refuseClashingSurroundings } from "../../core/policy/boxes/surroundings.ts";
import { liveJobs } from "../../db/jobs/lists.ts";
import {
  amendProject,
  datedProjects,
  deleteProject,
  insertProject,
  listProjects,
  nameTaken,
  readProject,
} from "../../db/projects/projects.ts";
import { projectIssueLink } from "../../db/providers/issues.ts";
import { pollProblem, requestPoll } from "../../db/providers/polls.ts";
import { action, type Call, nothing, projectField, whole } from "../action.ts";
import { removeUnusedCaches } from "../tasks.ts";
import { impliedForge, refuseUnchosenPush } from "./providers.ts";
import { repositoryAddress, save, shown } from "./saving.ts";
import { type Secrets, secretFields } from "./secrets.ts";

const settingsSchema = projectSettingsSchema.extend(fieldsOf(providerSettings));
const projectSchema = settingsSchema.extend({ name: projectNameSchema });
const savedSchema = z.object({ project: projectSchema, checks: z.array(checkSchema) });
const givenSchema = projectSchema.partial().extend({
  ...secretFields,
  addedAt: z.string().optional().describe("Ignored, so that a listed project can be sent back"),
  issueLink: z.string().nullish().describe("Ignored likewise"),
});
const settingSchema = settingsSchema.keyof();

type Setting = z.infer<typeof settingSchema>;
type Seen = Partial<Record<Setting, unknown>>;

/** Of the secrets, only the names are kept. */
function audited({
  secrets,
  replaceSecrets,
  was: _,
  ...given
}: Partial<Project> & Secrets & { was?: Seen }): object {
  const names = Object.keys(secrets);
  return { ...withMaskedAddresses(given), ...(names.length > 0 && { secrets: names, replaceSecrets }) };
}

/** Reads `~/code/shop` as a shell of the factory's user would. */
const withHome = <T extends Partial<Project>>(given: T): T =>
  given.repo ? { ...given, repo: given.repo.replace(/^(?:~|\$HOME)(?=\/|$)/, homedir) } : given;

const differing = (one: Project, other: Project): Setting[] =>
  settingSchema.options.filter(
    (key) => !isDeepStrictEqual(withProviderDefaults(one)[key], withProviderDefaults(other)[key]),
  );

/** Refuses to change a setting that is no longer as the person saw it. */
function refuseOvertaken(now: Project, changing: Setting[], seen: Seen): void {
  const present = shown(now);
  const overtaken = changing.filter((key) => key in seen && !isDeepStrictEqual(seen[key], present[key]));
  if (overtaken.length === 0) return;
  throw new Refusal(
    "conflict",
    `Somebody has changed ${overtaken.join(", ")} of ${now.name} meanwhile, so nothing was saved.`,
    "Look at what is set now, and send it again if you still mean it.",
    {
      fields: overtaken.map((path) => ({
        path,
        message: "Somebody has changed this meanwhile, so nothing was saved.",
      })),
    },
  );
}

/** One save of a project at a time, so that each is checked together with all that came before it. */
const inTurn = <T>({ locks }: Call, name: string, work: () => Promise<T>): Promise<T> =>
  locks.hold(`settings of ${name}`, work);

const impliedBy = ({ command }: Partial<Project>): Partial<Project> =>
  command ? { harness: "command" } : {};

/** A running command is found through the box's kind, and read through the harness's. */
async function refuseInMidCommand({ db }: Call, before: Project, after: Project): Promise<void> {
  if (before.box === after.box && before.runner === after.runner && sameHarnesses(before, after)) return;
  const busy = (await liveJobs(db, before.name)).find((job) => followed(job) && liveBoxes(job).length > 0);
  if (!busy) return;
  throw new Refusal(
    "conflict",
    `Card ${busy.card} is running in a box, so the kinds of box and harness cannot change now.`,
    `Try again after: beeverforge card wait ${before.name} ${busy.card}`,
  );
}

type Saved = ReturnType<typeof save>;

async function add(
  call: Call,
  given: Partial<Project> & Pick<Project, "name" | "repo">,
  secrets: Secrets,
): Saved {
  const merged = {
    ...defaultProjectSettings,
    ...impliedBy(given),
    ...impliedForge(call, given),
    ...admitAddresses(given),
  };
  const before = (await listProjects(call.db)).find(({ name }) => name === given.name);
  if (!before) {
    refuseUnchosenPush(call, merged, given);
    return save(call, merged, { secrets, store: (project) => insertProject(call.db, project) });
  }
  const again = { ...merged, repo: repositoryAddress(call, merged), learnedHosts: before.learnedHosts };
  if (differing(before, again).length > 0) throw nameTaken(given.name);
  return save(call, before, { secrets, before, store: async () => before });
}

async function change(
  call: Call,
  given: Partial<Project> & Pick<Project, "name">,
  was: Seen,
  secrets: Secrets,
): Saved {
  const before = await readProject(call.db, given.name);
  const merged = { ...before, ...impliedBy(given), ...admitAddresses(given, before) };
  refuseOvertaken(before, differing(before, merged), was);
  refuseUnchosenPush(call, merged, given, before);

  // Hosts are allowed and learned while the repository is being checked, so only what changes is written.
  async function store(project: Project): Promise<Project> {
    await refuseInMidCommand(call, before, project);
    const changing = differing(before, project);
    const changes = Object.fromEntries(changing.map((key) => [key, withProviderDefaults(project)[key]]));
    const stored = await amendProject(call.db, project.name, (now) => {
      refuseOvertaken(now, changing, shown(before));
      refuseClashingSurroundings({ ...now, ...changes });
      return { ...changes, cacheKey: project.cacheKey };
    });
    await requestPoll(call.db, stored.name);
    return stored;
  }
  return save(call, merged, { secrets, before, store });
}

export const projectActions = {
  "project.add": action({
    summary: "Register a repository as a project. Repeating it with the same settings makes no second one",
    role: "admin",
    input: givenSchema.required({ name: true, repo: true }),
    output: savedSchema,
    audit: audited,
    run: (call, { secrets, replaceSecrets, addedAt: _, issueLink: __, ...given }) =>
      inTurn(call, given.name, () => add(call, withHome(given), { secrets, replaceSecrets })),
  }),

  "project.set": action({
    summary: "Change a project's settings. They hold from each job's next box on",
    role: "admin",
    input: givenSchema.required({ name: true }).extend({
      was: z
        .partialRecord(settingSchema, z.unknown())
        .default({})
        .describe("Settings as they were listed. It is refused if it would change one that differs by now"),
    }),
    output: savedSchema,
    audit: audited,
    run: (call, { secrets, replaceSecrets, addedAt: _, issueLink: __, was, ...given }) =>
      inTurn(call, given.name, () => change(call, withHome(given), was, { secrets, replaceSecrets })),
  }),

  "project.remove": action({
    summary: "Delete a project with its cards, logs, unmerged work and caches. Its repository is not touched",
    role: "admin",
    input: z.strictObject({ name: projectField }),
    output: z.object({ removed: z.string() }),
    audit: whole,
    async run(call, { name }) {
      await readProject(call.db, name);
      await inTurn(call, name, () => deleteProject(call.db, name));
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
        addedAt: z.iso.datetime(),
        issueLink: z
          .string()
          .nullable()
          .describe("What a link to one of its issues has before the reference"),
      }),
    ),
    async run({ db }) {
      const withProblem = async ({ project, addedAt }: { project: Project; addedAt: Date }) => ({
        ...shown(project),
        addedAt: addedAt.toISOString(),
        issueLink: await projectIssueLink(db, project.name),
        problem: await pollProblem(db, project.name),
      });
      return Promise.all((await datedProjects(db)).map(withProblem));
    },
  }),
};
