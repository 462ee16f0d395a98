import { limits } from "../../contracts/limits.ts";
import type {
  Component,
  Environment,
  Gate,
  LoadedManifest,
  Manifest,
  Preview,
} from "../../contracts/projects/manifest.ts";
import { Refusal } from "../../contracts/refusal.ts";
import { chainOf } from "../../policy/releases/chain.ts";
import { decodeText } from "../decoding.ts";
import { objectOf } from "../json.ts";
import { byteLength } from "../text.ts";
import { namesAVariable, variableProblem } from "./env.ts";
import { dotted, problemFor } from "./issues.ts";
import { type Problem, quoted, refusalFor } from "./problems.ts";
import { schedulesOf } from "./schedules.ts";
import { type Declared, keysWithoutEffect, manifestSchema, previewSchema } from "./schema.ts";
import { type ManifestSource, readYaml } from "./yaml.ts";

type Path = readonly PropertyKey[];

const defaultChain = ["staging", "prod"];

/** Keys without effect, and the values at which their author expected a stricter factory. */
const tightening: readonly { key: "profile" | "okf_gate"; applies: (value: unknown) => boolean }[] = [
  { key: "profile", applies: (value) => value != null && value !== "" },
  { key: "okf_gate", applies: (value) => /enforce/i.test(JSON.stringify(value ?? null)) },
];

class Findings {
  readonly problems: Problem[] = [];
  readonly warnings: { line: number; message: string }[] = [];

  constructor(readonly source: ManifestSource) {}

  refuse(path: Path, message: string, remedy: string): void {
    this.problems.push({ line: this.source.lineOf(path), message, remedy });
  }

  warn(path: Path, message: string): void {
    this.warnings.push({ line: this.source.lineOf(path), message });
  }

  /** `declared` without the keys that have no effect, each of which is warned about. */
  effective<T extends object, Key extends string>(declared: T, keys: readonly Key[], at: Path): Omit<T, Key> {
    const isIgnored = (key: string): boolean => keys.some((ignored) => ignored === key);
    const entries = Object.entries(declared);
    for (const [key, value] of entries) {
      if (!isIgnored(key) || value === undefined) continue;
      this.warn([...at, key], `${dotted([...at, key])} has no effect yet.`);
    }
    return Object.fromEntries(entries.filter(([key]) => !isIgnored(key))) as Omit<T, Key>;
  }
}

function mapValues<T, U>(record: Record<string, T>, map: (value: T, name: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value, name)]));
}

function gatesOf(
  declared: Pick<Declared, "validate" | "validation">,
  at: Path,
  findings: Findings,
): Record<string, Gate> {
  const key = Object.keys(declared.validation).length > 0 ? "validation" : "validate";
  if (key === "validation" && Object.keys(declared.validate).length > 0) {
    const message = "validation is another name for validate, and both are here.";
    findings.refuse([...at, key], message, "Move all the gates under validate.");
  }
  const gates: [string, Gate][] = [];
  for (const [name, { command, advisory, parallel, timeout_minutes, report, artifacts }] of Object.entries(
    declared[key],
  )) {
    if (command === null) continue;
    if (name === "test" && advisory) {
      findings.warn([...at, key, name, "advisory"], "The test gate cannot be advisory, so it still blocks.");
    }
    const gate = {
      command,
      advisory: advisory && name !== "test",
      timeout_minutes,
      ...(parallel && { parallel }),
    };
    gates.push([
      name,
      { ...gate, ...(report.length > 0 && { report }), ...(artifacts.length > 0 && { artifacts }) },
    ]);
  }
  return Object.fromEntries(gates);
}

function componentOf(declared: Declared["components"][string], name: string, findings: Findings): Component {
  const at = ["components", name];
  const { path, guidelines, docs, risk } = findings.effective(declared, keysWithoutEffect.components, at);
  if (path.length === 0) {
    const message = `${dotted(at)} has no path, so its gates and its risk would never apply.`;
    findings.refuse(at, message, "Add its folder, like this: path: services/api");
  }
  return { path, validate: gatesOf(declared, at, findings), guidelines, docs, risk };
}

function deployOf(
  declared: Declared["post_merge_deploy"],
  findings: Findings,
): Manifest["post_merge_deploy"] {
  const { workflow, env, url } = declared;
  if (workflow !== null) return { ...declared, workflow };
  if (env !== null || url !== null) {
    const remedy = "Add the workflow to watch, like this: workflow: deploy.yml";
    findings.refuse(["post_merge_deploy"], "post_merge_deploy has no workflow.", remedy);
  }
  return null;
}

/** Other programs give the key `preview` other forms, so one that does not fit is passed over with a warning. */
function previewOf(declared: unknown, findings: Findings): Preview | null {
  if (declared === undefined) return null;
  const { data, error } = previewSchema.safeParse(declared);
  const [issue] = error?.issues ?? [];
  if (issue) {
    const path = ["preview", ...issue.path];
    const { message, remedy } = problemFor({ ...issue, path }, findings.source);
    findings.warn(path, `preview has no effect. ${message} ${remedy}`);
  } else if (!data?.command) {
    findings.warn(["preview"], "preview has no effect. It needs a command, like this: command: npm start");
  } else {
    const pages = [...new Set(data.pages)];
    if (pages.length <= limits.previewPages) return { ...data, command: data.command, pages };
    const message = `preview has no effect. It names ${pages.length} pages, and the limit is ${limits.previewPages}.`;
    findings.warn(["preview", "pages"], `${message} Leave some out.`);
  }
  return null;
}

function checkChain({ environments, promote }: Manifest, findings: Findings): void {
  const declared = new Map<string, Environment>(Object.entries(environments));
  const chain = promote ?? defaultChain.filter((stage) => declared.has(stage));
  const seen = new Set<string>();
  for (const [index, stage] of chain.entries()) {
    const environment = declared.get(stage);
    if (seen.has(stage)) {
      findings.refuse(["promote", index], `promote names ${quoted(stage)} twice.`, "Name each stage once.");
    } else if (!environment) {
      findings.refuse(
        ["promote", index],
        `promote names ${quoted(stage)}, which is not under environments.`,
        `Declare it, like this: environments: { ${dotted([stage])}: { health_url: https://example.com/up } }`,
      );
    } else if (!(environment.health_url ?? environment.version_url ?? environment.deploy_ref)) {
      findings.refuse(
        ["environments", stage],
        `${dotted([stage])} is a stage of the chain, but has no evidence that a commit has reached it.`,
        `Give ${dotted([stage])} a health_url, a version_url or a deploy_ref.`,
      );
    }
    seen.add(stage);
  }
  for (const name of declared.keys()) {
    if (seen.has(name)) continue;
    const message = `The environment ${dotted([name])} is not in the chain, so it is never observed.`;
    findings.warn(["environments", name], `${message} List it under promote.`);
  }
}

function checkEnv({ env }: Manifest, findings: Findings): void {
  for (const [name, value] of Object.entries(env)) {
    const problem = variableProblem(name, value);
    if (problem) findings.refuse(["env", name], problem.message, problem.remedy);
    else if (namesAVariable(value))
      findings.warn(["env", name], `env.${name} is used as it is typed: no $NAME in it is filled in.`);
  }
}

function manifestOf(declared: Declared, findings: Findings): Manifest {
  const {
    validation: _,
    preview: given,
    schedules: timed,
    ...keys
  } = findings.effective(declared, keysWithoutEffect.top, []);
  const preview = previewOf(given, findings);
  const schedules = schedulesOf(timed, (...problem) => findings.refuse(...problem));
  return {
    ...keys,
    ...(preview && { preview }),
    ...(Object.keys(schedules).length > 0 && { schedules }),
    validate: gatesOf(declared, [], findings),
    components: mapValues(declared.components, (component, name) => componentOf(component, name, findings)),
    preflight: findings.effective(declared.preflight, keysWithoutEffect.preflight, ["preflight"]),
    post_merge_deploy: deployOf(declared.post_merge_deploy, findings),
    environments: mapValues(declared.environments, (environment, name) =>
      findings.effective(environment, keysWithoutEffect.environments, ["environments", name]),
    ),
  };
}

/**
 * Reads a project's manifest and fills in every default, or refuses it with each problem and its line.
 *
 * @example
 * loadManifest("validate:\n  test: npm test\n").manifest.merge_policy; // "human"
 */
export function loadManifest(source: string | Uint8Array): LoadedManifest {
  if ((typeof source === "string" ? byteLength(source) : source.length) > limits.manifestBytes) {
    throw new Refusal(
      "too_large",
      `The manifest is larger than the limit of ${limits.manifestBytes / 1024} KB.`,
      "Move long commands into scripts in the repository, and call those.",
    );
  }
  const yaml = readYaml(typeof source === "string" ? source : decodeText(source));
  const parsed = manifestSchema.safeParse(yaml.root);
  if (!parsed.success) throw refusalFor(parsed.error.issues.map((issue) => problemFor(issue, yaml)));

  const findings = new Findings(yaml);
  const manifest = manifestOf(parsed.data, findings);
  checkChain(manifest, findings);
  checkEnv(manifest, findings);
  if (findings.problems.length > 0) throw refusalFor(findings.problems);
  return {
    manifest,
    warnings: findings.warnings
      .toSorted((a, b) => a.line - b.line)
      .map(({ line, message }) => `line ${line}: ${message}`),
    ignoredPolicyKeys: tightening
      .filter(({ key, applies }) => applies(parsed.data[key]))
      .map(({ key }) => key),
    ...(chainOf(manifest).production !== null &&
      objectOf(yaml.root).prod_tag_prefix == null && { followsTags: true }),
  };
}
