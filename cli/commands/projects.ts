import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { InputOf, OutputOf } from "../../main/client.ts";
import { call, show } from "../factory.ts";
import { suggestAfterAdding } from "../next.ts";
import { print, table } from "../output.ts";
import { withProgress } from "../progress.ts";
import { renderChecks } from "../render.ts";
import { settingsOf, withSettings } from "../setting-options.ts";
import { addInit } from "./init.ts";
import { addNetwork } from "./network.ts";
import { addRedraft } from "./redraft.ts";

const READING = "Reading the repository";

type Given = Omit<InputOf<"project.set">, "name">;

/** `owner/name` looks like a folder, and is one unless the forge reads addresses itself. */
async function addressOf(repo: string, forge = ""): Promise<string> {
  if (forge && (await call("project.choices", {})).forges[forge]?.readsAddress) return repo;
  return existsSync(repo) || !/:|^~\//.test(repo) ? resolve(repo) : repo;
}

const forgeMeant = (repo: string, { forge, tracker, trackerRepo }: Given): string | undefined =>
  forge ?? (trackerRepo || /^[./]/.test(repo) ? undefined : tracker);

async function changes(name: string, given: Given): Promise<Given> {
  if (given.repo === undefined) return given;
  const forge =
    given.forge ?? (await call("project.list", {})).find((project) => project.name === name)?.forge;
  return { ...given, repo: await addressOf(given.repo, forge) };
}

const saved =
  (verb: string) =>
  ({ project, checks }: OutputOf<"project.add">): string =>
    `${verb} ${project.name}.\n${renderChecks(checks)}`;

export function addProjects(program: Command): void {
  const project = program.command("project").description("the repositories that the factory works on");

  withSettings(
    project
      .command("add <name> <repo>")
      .description("register a git repository: a folder, a URL or owner/name"),
    "repo",
  ).action(async (name: string, repo: string, options: object) => {
    const input = {
      ...settingsOf(options),
      name,
      repo: await addressOf(repo, forgeMeant(repo, settingsOf(options))),
    };
    const added = await withProgress(READING, () => call("project.add", input));
    print(added, saved("Added"));
    suggestAfterAdding(name, added.checks);
  });

  addInit(project);
  addRedraft(project);

  withSettings(project.command("set <name>").description("change a project's settings")).action(
    async (name: string, options: object) => {
      const input = { ...(await changes(name, settingsOf(options))), name };
      print(await withProgress(READING, () => call("project.set", input)), saved("Changed"));
    },
  );

  addNetwork(project);

  project
    .command("list")
    .description("list the projects")
    .action(() =>
      show("project.list", {}, (projects) =>
        table(
          projects.map(({ name, repo, box, harness, problem }) => [
            name,
            repo,
            box,
            harness,
            problem?.split("\n")[0] ?? "",
          ]),
          "There are no projects. Add one with: beeverforge project add NAME REPO",
          ["Project", "Repository", "Box", "Harness", "Problem"],
        ),
      ),
    );

  project
    .command("remove <name>")
    .description("delete a project with its cards and history; its repository is not touched")
    .option("--yes", "confirm it")
    .action(async (name: string, { yes }: { yes?: boolean }) => {
      if (!yes)
        throw new Refusal(
          "invalid",
          `This deletes the cards, logs and unmerged work of ${name}.`,
          "Add --yes to go ahead.",
        );
      await show("project.remove", { name }, () => `Removed ${name}.`);
    });
}
