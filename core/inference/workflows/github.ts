import type { Tool } from "../toolchains.ts";
import { DEPLOYING_ACTION, effectOf, PREPARING_ACTION } from "./actions.ts";
import { type Context, filledIn, mayHold, partly, typed, Unknown, type Value } from "./expressions.ts";
import { contextFor, triggerOf, WORKSPACE } from "./github-event.ts";
import type { Job, Omission, Variables } from "./job.ts";
import { bestLegs, legsOf } from "./matrix.ts";
import { actionsService, portsOf } from "./services.ts";
import {
  budget,
  documentsOf,
  entriesOf,
  firstText,
  get,
  joined,
  listOf,
  type Repository,
  Text,
  textAt,
  Unreadable,
  valueAt,
  valuesOf,
  type Yaml,
} from "./source.ts";

// GitHub Actions, whose format Gitea and Forgejo share.

const MOST_DEPTH = 5;
const NOT_LINUX = /windows|macos|darwin|\bwin\b|\bmac\b|bsd/i;

function valueOfNode(node: Yaml, context: Context): Value {
  if (node instanceof Text) return typed(node.value, context);
  if (Array.isArray(node)) return node.map((it) => valueOfNode(it, context));
  return node
    ? Object.fromEntries(entriesOf(node).map(([key, it]) => [key, valueOfNode(it, context)]))
    : null;
}

const withEnv = (context: Context, env: Variables): Context => ({
  ...context,
  env: {
    ...(context.env as Context),
    ...Object.fromEntries([...env].map(([key, { value }]) => [key, value])),
  },
});

function variablesOf(node: Yaml, context: Context): Variables {
  const texts = entriesOf(node).flatMap(([key, it]) => (it instanceof Text ? [[key, it] as const] : []));
  return new Map(texts.map(([key, text]) => [key, text.with(filledIn(text.value, context))]));
}

/** What a called workflow or action gets: its defaults, and over them what the caller gives. */
const inputsOf = (declared: Yaml, given: Yaml, context: Context): Context =>
  Object.fromEntries(
    [...entriesOf(declared).map(([key, it]) => [key, get(it, "default")] as const), ...entriesOf(given)].map(
      ([key, it]) => [key, valueOfNode(it, context)],
    ),
  );

/** What a step gets from the job, or from the step that calls its composite action. */
interface Scope {
  context: Context;
  env: Variables;
  folder: string;
  shell: string;
  depth: number;
  /** Where in the workspace the repository is checked out. */
  root?: string;
}

class Reader {
  private readonly spend: () => void;
  private readonly files = new Map<string, Yaml>();

  constructor(
    private readonly repository: Repository,
    file: string,
  ) {
    this.spend = budget(file, 5000, "jobs and steps");
  }

  load(file: string): Yaml {
    if (!this.files.has(file)) this.files.set(file, documentsOf(this.repository, file)[0]);
    return this.files.get(file);
  }

  jobs(file: string, outer: Context, isFiltered: boolean, callers: string[]): (Job | Omission)[] {
    const workflow = this.load(file);
    const jobs = entriesOf(get(workflow, "jobs"));
    if (jobs.length === 0) throw new Unreadable(file, "it has no jobs");
    const skipped = new Set<string>();
    return jobs.flatMap(([id, job]) => {
      this.spend();
      const source = new Text(`job ${id}`, file, Math.max(1, (firstText(job)?.line ?? 1) - 1));
      if (!(job instanceof Map)) throw new Unreadable(source.at, `${source.value} has no steps`);
      const condition = valueAt(job, "if");
      const waitsInVain =
        !/always|cancelled|failure/.test(condition) &&
        valuesOf(get(job, "needs")).some((it) => skipped.has(it));
      if (waitsInVain || !mayHold(condition, outer)) {
        skipped.add(id);
        return { source, why: "It does not run for an ordinary pull request." };
      }
      if (valuesOf(get(job, "needs")).some((it) => /^(?:deploy|publish)/i.test(it)))
        return { source, why: "It follows a job that deploys or publishes." };
      const isLinux = (matrix: Context): boolean => {
        const runner = get(job, "runs-on") ? valueOfNode(get(job, "runs-on"), { ...outer, matrix }) : matrix;
        return !NOT_LINUX.test(JSON.stringify(runner));
      };
      const legs = bestLegs(legsOf(valueOfNode(get(job, "strategy", "matrix"), outer)).filter(isLinux));
      if (legs.length === 0) return { source, why: "It does not run on Linux." };
      const uses = valueAt(job, "uses");
      const called = joined("", uses);
      if (uses && !(uses.startsWith("./") && this.repository.has(called)))
        return {
          source,
          why: `It calls ${uses}, which is not in this repository. Write its commands into the manifest.`,
        };
      if (callers.length > 2 * MOST_DEPTH)
        throw new Unreadable(source.at, "its workflows call each other without end");
      return legs.flatMap(({ share, leg: matrix }) => {
        const context = { ...outer, matrix };
        const title = valueAt(job, "name").replace(/\$\{\{.*?\}\}/g, "");
        const names = [...callers, id, `${title} ${share}`.trim()];
        if (!uses)
          return this.job(workflow, job, context, { name: names.join(" "), source, isFiltered, share });
        const declared = get(this.load(called), "on", "workflow_call", "inputs");
        const inputs = inputsOf(declared, get(job, "with"), context);
        return this.jobs(called, { ...outer, inputs }, isFiltered, names).map((it) =>
          share ? { ...it, share } : it,
        );
      });
    });
  }

  private job(
    workflow: Yaml,
    node: Yaml,
    outer: Context,
    named: Pick<Job, "name" | "source" | "isFiltered" | "share">,
  ): Job | Omission {
    const environment = valueAt(node, "environment") || valueAt(node, "environment", "name");
    if (get(node, "environment") && (/prod/i.test(environment) || !/(?<!la)test/i.test(named.name)))
      return { source: named.source, why: "It runs in a deployment environment." };
    const shared = variablesOf(get(workflow, "env"), outer);
    const own = variablesOf(get(node, "env"), withEnv(outer, shared));
    const container = textAt(node, "container") ?? textAt(node, "container", "image");
    const env = new Map([...shared, ...own, ...variablesOf(get(node, "container", "env"), outer)]);
    const fill = (text: string): string => filledIn(text, withEnv(outer, env));
    const services = entriesOf(get(node, "services")).filter(([, it]) => fill(valueAt(it, "image")));
    const ports = Object.fromEntries(services.map(([name, it]) => [name, { ports: portsOf(it, fill) }]));
    const job: Job = {
      ...named,
      steps: [],
      env,
      tools: [],
      container: container && fill(container.value) ? container.with(fill(container.value)) : undefined,
      services: services.map(([name, it]) => actionsService(name, it, fill)),
    };
    const [folder = "", shell = ""] = ["working-directory", "shell"].map((key) =>
      fill(valueAt(node, "defaults", "run", key) || valueAt(workflow, "defaults", "run", key)),
    );
    const context = withEnv({ ...outer, job: partly("job", { services: ports }) }, env);
    this.steps(get(node, "steps"), job, { context, env: new Map(), folder, shell, depth: 0 });
    if (typed(valueAt(node, "continue-on-error"), context) === true)
      job.steps = job.steps.map((step) => ({ ...step, advisory: true }));
    return job;
  }

  private steps(nodes: Yaml, job: Job, scope: Scope): void {
    for (const node of listOf(nodes)) {
      this.spend();
      const env = new Map([...scope.env, ...variablesOf(get(node, "env"), scope.context)]);
      const context = withEnv(scope.context, env);
      if (!mayHold(valueAt(node, "if"), context)) continue;
      this.steps(get(node, "parallel"), job, scope);
      const fill = (...keys: string[]): string => filledIn(valueAt(node, ...keys), context);
      const step = { name: fill("name"), env, advisory: fill("continue-on-error") === "true" };
      const [run, uses] = [textAt(node, "run"), textAt(node, "uses")];
      if (run) {
        const script = run.with(fill("run"));
        const shell = fill("shell") || scope.shell;
        if (/^(?:(?:\/\S*\/)?(?:ba)?sh\b|$)/.test(shell))
          job.steps.push({
            ...step,
            scripts: [script],
            folder: folderOf(fill("working-directory") || scope.folder, scope),
          });
        else job.steps.push({ source: script, why: `It is written for ${shell}, and gates run in bash.` });
        Object.assign(scope.context.env as Context, exportsOf(script.value));
      }
      if (!uses) continue;
      if (uses.value.startsWith("./")) {
        this.composite(uses, get(node, "with"), job, { ...scope, context, env });
        continue;
      }
      const isOtherCommit = fill("with", "path") && /\bbase|^(?:main|master)$/.test(fill("with", "ref"));
      if (
        uses.value.includes("/checkout@") &&
        (isOtherCommit || /^[\w.-]+\//.test(fill("with", "repository")))
      )
        job.steps.push({
          source: uses,
          why: "It checks out another repository or commit. If the gates need that, clone it in setup.",
          isNeeded: true,
        });
      else if (uses.value.includes("/checkout@")) scope.root = joined("", fill("with", "path"));
      const effect = effectOf(uses.value, (name) => fill("with", name).trim());
      const fills = uses.value.includes("/download-artifact@") ? folderOf(fill("with", "path"), scope) : "";
      if (!effect) job.steps.push({ ...unknownAction(uses), fills });
      for (const [name, version] of Object.entries(effect?.tools ?? {})) {
        const file = joined("", fill("with", `${name}-version-file`));
        const { at } = textAt(node, "with", `${name}-version`) ?? uses;
        job.tools.push({
          tool: name as Tool,
          version: /\$\{\{|^\.|^default$/.test(version)
            ? ""
            : (version.split("\n").at(-1) ?? "") || this.versionIn(file),
          source: at,
        });
      }
      const scripts = (effect?.run ?? []).flatMap((it) => (it ? uses.with(it.trim()) : []));
      if (scripts.length > 0)
        job.steps.push({
          ...step,
          name: step.name || uses.value.replace(/.*\/|(?:-action)?@.*/g, ""),
          scripts,
          folder: folderOf(effect?.folder ?? "", scope),
        });
    }
  }

  /** The version in a file that holds nothing else. Files such as go.mod are read as the repository's pins. */
  private versionIn(file: string): string {
    return /^\s*(v?\d[\w.+-]*|lts\/\S+)\s*$/.exec(this.repository.text(file))?.[1] ?? "";
  }

  private composite(uses: Text, given: Yaml, job: Job, scope: Scope): void {
    const file = ["action.yml", "action.yaml"]
      .map((it) => joined("", `${uses.value}/${it}`))
      .find(this.repository.has);
    const action = file ? this.load(file) : undefined;
    if (valueAt(action, "runs", "using") !== "composite") {
      job.steps.push(unknownAction(uses));
      return;
    }
    if (scope.depth >= MOST_DEPTH) throw new Unreadable(uses.at, "its actions call each other without end");
    const typedInputs = Object.entries(inputsOf(get(action, "inputs"), given, scope.context));
    // Unlike a workflow's, an action's inputs are always texts.
    const inputs = Object.fromEntries(
      typedInputs.map(([key, it]) => [key, it instanceof Unknown ? it : String(it ?? "")]),
    );
    const github = {
      ...(scope.context.github as Context),
      action_path: `${WORKSPACE}/${joined("", uses.value)}`,
    };
    const context = { ...scope.context, inputs, github };
    this.steps(get(action, "runs", "steps"), job, {
      ...scope,
      context,
      folder: "",
      shell: "",
      depth: scope.depth + 1,
    });
  }
}

/** What later expressions see of the variables that a script exports. Only a plain value outside any block is known. */
function exportsOf(script: string): Context {
  const lines = script.split("\n").filter((line) => line.includes("GITHUB_ENV"));
  return Object.fromEntries(
    lines.flatMap((line) => {
      const name = /\b(\w+)(?:=|<<)/.exec(line)?.[1];
      const value = /^echo ["']?\w+=([^$`"'>]*?)["']? *>>/.exec(line)?.[1];
      return name ? [[name, value ?? new Unknown(`env.${name}`)]] : [];
    }),
  );
}

function folderOf(typed: string, { root }: Scope): string {
  const folder = joined("", typed.replace(WORKSPACE, "."));
  return root && `${folder}/`.startsWith(`${root}/`) ? folder.slice(root.length + 1) : folder;
}

function unknownAction(uses: Text): Omission {
  const source = uses.with(uses.value.replace(/@.*/, ""));
  const name = source.value.replace(/^(?:https?:\/\/[^/]+\/)?[^/]*\//, "");
  if (DEPLOYING_ACTION.test(name)) return { source, why: "It deploys, publishes or logs in.", deploys: true };
  return PREPARING_ACTION.test(name)
    ? {
        source,
        why: "This action needs the runner. If the gates need what it sets up, put that in the image.",
        isNeeded: true,
      }
    : { source, why: "This action needs the runner." };
}

/** The jobs of a workflow file, or none if pull requests do not start it. */
export function actionsJobs(repository: Repository, file: string): (Job | Omission)[] {
  const reader = new Reader(repository, file);
  const on = get(reader.load(file), "on");
  if (!on) throw new Unreadable(file, "it does not say on which events it runs");
  const trigger = triggerOf(on);
  return trigger ? reader.jobs(file, contextFor(trigger.event), trigger.isFiltered, []) : [];
}
