import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { Refusal } from "../../core/contracts/refusal.ts";
import { isHostKind } from "../../core/formats/repository-address.ts";
import type { InputOf, OutputOf } from "../../main/client.ts";
import { call } from "../factory.ts";
import { onOrOff, positiveNumber } from "../input.ts";
import { suggestAfterAdding } from "../next.ts";
import { print, table } from "../output.ts";
import { withProgress } from "../progress.ts";
import { renderChecks } from "../render.ts";
import { addRole } from "../role-option.ts";
import { addService } from "../service-option.ts";
import { addInit } from "./init.ts";
import { addNetwork } from "./network.ts";

const READING = "Reading the repository";

type Given = Omit<InputOf<"project.set">, "name">;

/** Commander would turn a null into an empty text. */
const NONE = Symbol("none");

/** An empty value puts a setting back to its default. */
const orNone = (typed: string): string | typeof NONE => typed || NONE;

const asList = (typed: string): string[] => typed.split(/[\s,]+/).filter(Boolean);

function withSettings(command: Command): Command {
  return command
    .option("--box <kind>", "container (default), or process, which has no isolation")
    .option("--runner <kind>", "an add-on's box_runner, to run the boxes elsewhere", orNone)
    .option("--image <image>", "the container's image (default: the built-in one)", orNone)
    .option("--dockerfile <path>", "build the image from this file on the base branch", orNone)
    .option("--network <mode>", "what boxes reach: open (default), restricted or none")
    .option(
      "--hosts <hosts>",
      "what a restricted box may reach, or ports of the host for an open one",
      asList,
    )
    .option(
      "--firewall <mode>",
      "required (default), or optional: run open boxes even where it cannot be set",
    )
    .option(
      "--service <name:settings>",
      "a container beside each box, as in db:image=redis:7,port=6379",
      addService,
    )
    .option("--setup-credentials <names>", "credentials that only setup gets", asList)
    .option("--gate-credentials <names>", "credentials that only gates get", asList)
    .option("--harness <kind>", "claude_code (default), codex, kimi, opencode or command")
    .option("--command <cmd>", "the shell command of the command harness", orNone)
    .option("--model <model>", "the model to ask for", orNone)
    .option("--model-url <url>", "the model's API, if not the vendor's own", orNone)
    .option("--model-api <api>", "meter the command harness: anthropic, responses or chat", orNone)
    .option("--role <role:settings>", "a role's own agent, as in review:harness=codex,model=gpt-5.5", addRole)
    .option(
      "--credentials <names>",
      "more credentials for the agent's environment, with commas between",
      asList,
    )
    .option("--diagnosis <on|off>", "have the tech-lead explain stopped jobs (default: on)", onOrOff)
    .option("--product-role <on|off>", "turn wishes into cards in the panel (default: off)", onOrOff)
    .option("--role-max-cost-usd <usd>", "for one pass of either (default: 2)", positiveNumber)
    .option("--tracker <kind>", "where the tickets are: local (default), github or gitea")
    .option("--forge <kind>", "where pull requests and CI are: local (default for a folder), github or gitea")
    .option("--forge-url <url>", "the forge's address (default: the repository's, or github.com)", orNone)
    .option("--forge-credential <name>", "its token (default: GITHUB_TOKEN or GITEA_TOKEN)", orNone)
    .option("--github-app <id>", "act as this App, with the key in GITHUB_APP_PRIVATE_KEY", orNone)
    .option("--merge-method <method>", "squash, merge or rebase (default: the first that is allowed)", orNone)
    .option("--ci-log-hosts <hosts>", "more hosts where a red status's link is read as its log", asList)
    .option("--ignore-comments-from <logins>", "accounts of programs, whose comments start no pass", asList)
    .option("--tracker-repo <repo>", "the repository with the issues, if not the one with the code", orNone)
    .option("--tracker-url <url>", "its host's address", orNone)
    .option("--tracker-credential <name>", "its token", orNone)
    .option("--max-waiting-pull-requests <n>", "pause pickup at this many (default: 5)", positiveNumber)
    .option("--cpus <n>", "for each container (default: 2)", positiveNumber)
    .option("--memory-mb <n>", "for each container (default: 4096)", positiveNumber)
    .option("--processes <n>", "for each container (default: 2048)", positiveNumber)
    .option("--disk-mb <n>", "the most that a box may write (default: 10240)", positiveNumber);
}

const settingsOf = (options: object): Given =>
  Object.fromEntries(
    Object.entries(options).map(([name, value]) => [
      name === "role" || name === "service" ? `${name}s` : name,
      value === NONE ? null : value,
    ]),
  );

/** `owner/name` looks like a folder, and is one only with the local forge. */
const addressOf = (repo: string, forge = "local"): string =>
  !isHostKind(forge) && (existsSync(repo) || !/:|^~\//.test(repo)) ? resolve(repo) : repo;

const forgeMeant = (repo: string, { forge, tracker, trackerRepo }: Given): string | undefined =>
  forge ?? (trackerRepo || /^[./]/.test(repo) ? undefined : tracker);

async function changes(name: string, given: Given): Promise<Given> {
  if (given.repo === undefined) return given;
  const forge =
    given.forge ?? (await call("project.list", {})).find((project) => project.name === name)?.forge;
  return { ...given, repo: addressOf(given.repo, forge) };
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
  ).action(async (name: string, repo: string, options: object, command: Command) => {
    const input = {
      ...settingsOf(options),
      name,
      repo: addressOf(repo, forgeMeant(repo, settingsOf(options))),
    };
    const added = await withProgress(command, READING, () => call("project.add", input));
    print(command, added, saved("Added"));
    suggestAfterAdding(command, name, added.checks);
  });

  addInit(project);

  withSettings(project.command("set <name>").description("change a project's settings"))
    .option("--repo <repo>", "where the repository is now")
    .action(async (name: string, options: object, command: Command) => {
      const input = { ...(await changes(name, settingsOf(options))), name };
      print(
        command,
        await withProgress(command, READING, () => call("project.set", input)),
        saved("Changed"),
      );
    });

  addNetwork(project);

  project
    .command("list")
    .description("list the projects")
    .action(async (_: object, command: Command) =>
      print(command, await call("project.list", {}), (projects) =>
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
    .action(async (name: string, { yes }: { yes?: boolean }, command: Command) => {
      if (!yes)
        throw new Refusal(
          "invalid",
          `This deletes the cards, logs and unmerged work of ${name}.`,
          "Add --yes to go ahead.",
        );
      print(command, await call("project.remove", { name }), () => `Removed ${name}.`);
    });
}
