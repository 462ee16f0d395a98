import { globMatcher } from "../../policy/glob.ts";
import { type Context, mayHold, partly } from "./expressions.ts";
import type { Job, Omission, Variables } from "./job.ts";
import { bestLegs, legsOf } from "./matrix.ts";
import { SECRET_NAME } from "./obstacles.ts";
import { gitlabService } from "./services.ts";
import {
  budget,
  documentsOf,
  entriesOf,
  firstText,
  get,
  joined,
  listOf,
  REFERENCE,
  type Repository,
  Text,
  textAt,
  textsOf,
  Unreadable,
  valueAt,
  valuesOf,
  type Yaml,
} from "./source.ts";

export const GITLAB_FILE = ".gitlab-ci.yml";

const DEFAULTS = ["image", "services", "before_script"];
const NOT_JOBS = [
  ...DEFAULTS,
  "after_script",
  "cache",
  "default",
  "include",
  "stages",
  "variables",
  "workflow",
];
const MOST_DEPTH = 30;

const shared = {
  CI: "true",
  CI_DEFAULT_BRANCH: "main",
  CI_COMMIT_REF_NAME: "change",
  CI_COMMIT_MESSAGE: "Change",
};
/** A merge request shows its own pipeline, or else that of its branch. */
const pipelines: Record<string, Context> = {
  merge_requests: {
    ...shared,
    CI_PIPELINE_SOURCE: "merge_request_event",
    CI_MERGE_REQUEST_ID: "1",
    CI_MERGE_REQUEST_IID: "1",
    CI_MERGE_REQUEST_EVENT_TYPE: "detached",
    CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: "change",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
  },
  branches: { ...shared, CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: "change" },
};
const ofProject = Object.fromEntries(
  ["CI_PROJECT_PATH", "CI_PROJECT_NAMESPACE", "CI_PROJECT_NAME", "CI_SERVER_HOST"].map((it) => [
    it,
    partly(it)["*"] ?? null,
  ]),
);

/** Keys are merged at every depth, and a list replaces a list. */
function merged(under: Yaml, over: Yaml): Yaml {
  if (!(under instanceof Map && over instanceof Map)) return over ?? under;
  return new Map([
    ...under,
    ...entriesOf(over).map(([key, it]) => [key, merged(under.get(key), it)] as const),
  ]);
}

class Pipeline {
  readonly omissions: Omission[] = [];
  readonly root: Yaml;
  private readonly included = new Set<string>();
  private readonly spend = budget(GITLAB_FILE, 200_000, "values");

  constructor(private readonly repository: Repository) {
    this.root = this.load(GITLAB_FILE);
  }

  private load(file: string): Yaml {
    if (this.included.has(file) || this.included.size > 150) return undefined;
    this.included.add(file);
    const own = documentsOf(this.repository, file).at(-1);
    if (!(own instanceof Map)) throw new Unreadable(file, "it has no jobs");
    const others = listOf(get(own, "include")).flatMap((it) => {
      const local = valueAt(it, "local") || (/^https?:/.test(valueAt(it)) ? "" : valueAt(it));
      const files = local
        ? this.repository.paths.filter(globMatcher([joined("", local).replace(/^\//, "")]))
        : [];
      const source = firstText(it);
      if (source && files.length === 0)
        this.omissions.push({
          source: source.with(`include ${source.value}`),
          why: "It is not in this repository. If it has checks, write their commands into the manifest.",
        });
      return files.map((path) => this.load(path));
    });
    return [...others, own].reduce(merged, undefined);
  }

  /** A job or template with what it extends. */
  private extended(name: string, depth: number): Yaml {
    this.spend();
    const own = get(this.root, name);
    if (depth > MOST_DEPTH) throw new Unreadable(firstText(own)?.at ?? GITLAB_FILE, `${name} extends itself`);
    return [...valuesOf(get(own, "extends")).map((it) => this.extended(it, depth + 1)), own].reduce(
      merged,
      undefined,
    );
  }

  private resolved(node: Yaml, depth: number): Yaml {
    this.spend();
    if (depth > MOST_DEPTH) throw new Unreadable(firstText(node)?.at ?? GITLAB_FILE, "it refers to itself");
    if (node instanceof Map)
      return new Map(entriesOf(node).map(([key, it]) => [key, this.resolved(it, depth + 1)]));
    if (!Array.isArray(node)) return node;
    if (valueAt(node[0]) !== REFERENCE) return node.map((it) => this.resolved(it, depth + 1));
    const [, name = "", ...keys] = valuesOf(node);
    return this.resolved(get(this.extended(name, 0), ...keys), depth + 1);
  }

  job(name: string): Yaml {
    const own = this.resolved(this.extended(name, 0), 0);
    const inherits = (key: string): boolean => {
      const listed = valuesOf(get(own, "inherit", "default"));
      return listed.length === 0 || listed.includes("true") || listed.includes(key);
    };
    const defaults = DEFAULTS.filter(inherits).map(
      (key) => [key, this.resolved(get(this.root, "default", key) ?? get(this.root, key), 0)] as const,
    );
    return new Map([...defaults, ...entriesOf(own)]);
  }
}

const variablesOf = (node: Yaml): [string, Text][] =>
  entriesOf(node).flatMap(([key, it]) => {
    const text = textAt(it) ?? textAt(it, "value");
    return text ? [[key, text] as [string, Text]] : [];
  });

function filler(variables: Variables): (text: string) => string {
  const fill = (text: string, depth: number): string =>
    text.replace(/\$(\w+)|\$\{(\w+)\}/g, (all, bare, braced) => {
      const value = variables.get(bare ?? braced)?.value;
      // The dependency proxy only caches Docker Hub.
      if (value === undefined)
        return /^CI_DEPENDENCY_PROXY\w+PREFIX$/.test(bare ?? braced) ? "docker.io" : all;
      return depth > 0 && text.length * value.length < 100_000 ? fill(value, depth - 1) : all;
    });
  return (text) => fill(text, 3).replace(/^docker\.io\/(?:library\/)?/, "");
}

/** The rule by which the job runs for a merge request, which is empty for a job without rules. Null if it does not run. */
function ruleOf(node: Yaml, variables: Variables, repository: Repository): Yaml | null {
  const own = Object.fromEntries([...variables].map(([key, { value }]) => [key, value]));
  for (const [kind, pipeline] of Object.entries(pipelines)) {
    const holds = (condition: string): boolean => mayHold(condition, { ...ofProject, ...own, ...pipeline });
    const isListed = (key: string, otherwise: boolean): boolean => {
      const refs = valuesOf(get(node, key, "refs") ?? get(node, key));
      const conditions = valuesOf(get(node, key, "variables"));
      const names = (ref: string): boolean =>
        ref.split("@")[0] === kind ||
        (kind === "branches" && (ref === "pushes" || (ref.startsWith("/") && holds(`'change' =~ ${ref}`))));
      const answers = [
        refs.length > 0 ? [refs.some(names)] : [],
        conditions.length > 0 ? [conditions.some(holds)] : [],
      ].flat();
      return answers.length === 0 ? otherwise : otherwise ? answers.every(Boolean) : answers.some(Boolean);
    };
    const exists = (globs: string[]): boolean =>
      globs.length === 0 || repository.paths.some(globMatcher(globs));
    const rule = get(node, "rules")
      ? listOf(get(node, "rules")).find(
          (it) => holds(valueAt(it, "if")) && exists(valuesOf(get(it, "exists"))),
        )
      : isListed("only", true) && !isListed("except", false) && new Map();
    if (rule && !/never|manual|on_failure/.test(valueAt(rule, "when") || valueAt(node, "when"))) return rule;
  }
  return null;
}

function jobsOf(name: string, pipeline: Pipeline, repository: Repository): (Job | Omission)[] {
  const node = pipeline.job(name);
  const axes = listOf(get(node, "parallel", "matrix")).map((it) =>
    Object.fromEntries(entriesOf(it).map(([key, values]) => [key, valuesOf(values)])),
  );
  return bestLegs(axes.length > 0 ? axes.flatMap(legsOf) : [{}]).map(({ share, leg }) => ({
    ...jobOf(name, node, leg, pipeline, repository),
    share,
  }));
}

/** A project's secrets are variables that the file uses and does not set. */
const withSecrets = (value: string): string =>
  value.replace(/\$\{?(\w+)\}?/g, (all, name) => (SECRET_NAME.test(name) ? `\${{ secrets.${name} }}` : all));

function jobOf(
  name: string,
  node: Yaml,
  matrix: Context,
  pipeline: Pipeline,
  repository: Repository,
): Job | Omission {
  const first = firstText(get(pipeline.root, name));
  const source = new Text(`job ${name}`, first?.file ?? GITLAB_FILE, Math.max(1, (first?.line ?? 1) - 1));
  const global =
    valueAt(node, "inherit", "variables") === "false" ? [] : variablesOf(get(pipeline.root, "variables"));
  const declared = new Map([...global, ...variablesOf(get(node, "variables"))]);
  const rule = ruleOf(node, declared, repository);
  if (rule === null) return { source, why: "It does not run for an ordinary merge request." };
  if (
    get(node, "environment") ||
    get(node, "release") ||
    name === "pages" ||
    /deploy|release|publish/.test(valueAt(node, "stage"))
  )
    return { source, why: "It deploys or publishes." };
  if (get(node, "secrets") || get(node, "id_tokens")) return { source, why: "It needs a secret." };
  if (valuesOf(get(node, "tags")).some((it) => /windows|macos/i.test(it)))
    return { source, why: "It does not run on Linux." };
  if (!get(node, "script")) return { source, why: "Its commands are not in this repository." };

  const leg = Object.entries(matrix).map(
    ([key, value]) =>
      [
        key,
        (firstText(get(node, "parallel")) ?? source).with(
          typeof value === "string" ? value : `\${{ ${key} }}`,
        ),
      ] as const,
  );
  const all = new Map([...declared, ...variablesOf(get(rule, "variables")), ...leg]);
  const fill = filler(all);
  // These variables tell the runner how to clone and cache.
  const isOwn = ([key]: [string, Text]): boolean =>
    !/^(?:GIT_(?:DEPTH|STRATEGY|SUBMODULE\w+|CLEAN_FLAGS)|(?:FF|DOCKER|CI|KUBERNETES)_\w+|\w+_COMPRESSION_LEVEL|TRANSFER_METER_\w+)$/.test(
      key,
    );
  const image = textAt(node, "image") ?? textAt(node, "image", "name");
  const scripts = textsOf([get(node, "before_script"), get(node, "script")]);
  const inImages = [
    image?.value,
    ...[...all].map(([key, { value }]) => (/IMAGE/.test(key) ? `$${key} ${value}` : "")),
  ].join(" ");
  const isForImage = ([key]: [string, Text]): boolean =>
    (inImages.includes(`$${key}`) || inImages.includes(`{${key}}`)) &&
    !scripts.some(({ value }) => value.includes(key));
  const env = new Map(
    [...all]
      .filter((it) => isOwn(it) && !isForImage(it))
      .map(([key, text]) => [key, text.with(withSecrets(fill(text.value)))]),
  );
  const advisory = (valueAt(rule, "allow_failure") || valueAt(node, "allow_failure")) === "true";
  return {
    name,
    source,
    steps: [{ name: "", scripts, folder: "", env: new Map(), advisory }],
    env,
    tools: [],
    expands: true,
    container: image?.with(fill(image.value)),
    services: listOf(get(node, "services")).map((it) => gitlabService(it, env, fill)),
    isFiltered: Boolean(get(rule, "changes") ?? get(node, "only", "changes")),
    report: valuesOf(get(node, "artifacts", "reports", "junit")).map(fill)[0],
  };
}

/** The jobs of `.gitlab-ci.yml` and of the files that it includes. */
export function gitlabJobs(repository: Repository): (Job | Omission)[] {
  const pipeline = new Pipeline(repository);
  const names = entriesOf(pipeline.root).flatMap(([name, it]) =>
    name.startsWith(".") || NOT_JOBS.includes(name) || !(it instanceof Map) ? [] : name,
  );
  return [...pipeline.omissions, ...names.flatMap((name) => jobsOf(name, pipeline, repository))];
}
