import { type ParseError, parse } from "jsonc-parser";
import { Refusal } from "../contracts/refusal.ts";
import { type Json, objectOf } from "./json.ts";
import { folderOf, resolvePath } from "./rule-imports.ts";
import { plainText } from "./text.ts";

export interface DevcontainerBuild {
  /** Both are paths from the repository's root. The root itself is "". */
  dockerfile: string;
  context: string;
  args: Record<string, string>;
  target: string | null;
}

export interface Devcontainer {
  source: { image: string } | DevcontainerBuild;
  /** The entries of `containerEnv` that refer to nothing else. */
  env: Record<string, string>;
  /** What the file asks for and a box does not get, such as `postCreateCommand` or `features (node, go)`. */
  notApplied: string[];
}

/** In the order in which the specification looks for them. */
const places = [
  /^\.devcontainer\/devcontainer\.json$/,
  /^\.devcontainer\.json$/,
  /^\.devcontainer\/[^/]+\/devcontainer\.json$/,
];

/** The repository's devcontainer.json files, the preferred one first. */
export const devcontainersIn = (paths: string[]): string[] =>
  places.flatMap((place) => paths.filter((path) => place.test(path)));

export const isDevcontainer = (path: string): boolean => /(^|\/)\.?devcontainer\.json$/.test(path);

/** Keys that would change a container. The rest, such as `customizations` and `forwardPorts`, are for an editor. */
const IGNORED = [
  ...["initialize", "onCreate", "updateContent", "postCreate", "postStart", "postAttach"].map(
    (moment) => `${moment}Command`,
  ),
  ...["mounts", "workspaceMount", "runArgs", "privileged", "capAdd", "securityOpt"],
  ...["remoteEnv", "containerUser", "remoteUser"],
];

const isSet = (value: unknown): boolean =>
  typeof value === "object" ? Object.keys(objectOf(value)).length > 0 : Boolean(value);

/** No variable of the factory's machine is ever read, so `${localEnv:NAME:default}` is its default. */
function plainValue(value: unknown): string | null {
  if (!["string", "number", "boolean"].includes(typeof value)) return null;
  const text = String(value).replace(/\$\{(?:localEnv|env):[^:${}]*:([^${}]*)\}/g, "$1");
  return text.includes("${") || text.includes("\0") ? null : text;
}

/** Splits a map of variables into those with a plain value, and a remark that names the others. */
function variables(key: string, map: unknown): { plain: Record<string, string>; left: string[] } {
  const plain: [string, string][] = [];
  const others: string[] = [];
  for (const [name, written] of Object.entries(objectOf(map))) {
    const value = /^[A-Za-z_]\w*$/.test(name) ? plainValue(written) : null;
    if (value === null) others.push(name);
    else plain.push([name, value]);
  }
  return { plain: Object.fromEntries(plain), left: listed(key, others) };
}

const listed = (key: string, names: string[]): string[] =>
  names.length > 0 ? [`${key} (${names.join(", ")})`] : [];

/** `ghcr.io/devcontainers/features/node:1` is the feature `node`. */
const featureName = (id: string): string => (id.split("/").at(-1) ?? id).replace(/[:@].*/, "");

const unusable = (path: string, cause: string): Refusal =>
  new Refusal(
    "invalid",
    `${path} ${cause}.`,
    "Correct it, or give the project an image or a Dockerfile in its place.",
  );

function parsed(path: string, written: string): Json {
  const text = plainText(written);
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw unusable(path, "is nested too deeply");
  }
  if (!errors[0]) return objectOf(value);
  throw unusable(path, `is not valid JSON at line ${text.slice(0, errors[0].offset).split("\n").length}`);
}

/** The file's paths start at its own folder. */
function inRepository(path: string, written: unknown): string {
  const text = String(written);
  const fromRoot = text.replace(/^\$\{localWorkspaceFolder\}/, ".");
  const resolved = plainValue(fromRoot) && resolvePath(fromRoot === text ? folderOf(path) : "", fromRoot);
  if (resolved === null) throw unusable(path, `names ${text}, which is not a path in the repository`);
  return resolved;
}

/**
 * What a devcontainer.json says about a box's image. Throws a `Refusal` if it gives no image.
 *
 * @example
 * readDevcontainer(".devcontainer/devcontainer.json", '{"build": {"dockerfile": "Dockerfile"}}').source;
 * // { dockerfile: ".devcontainer/Dockerfile", context: ".devcontainer", args: {}, target: null }
 */
export function readDevcontainer(path: string, text: string): Devcontainer {
  const file = parsed(path, text);
  const build = objectOf(file.build);
  const env = variables("containerEnv", file.containerEnv);
  const args = variables("build.args", build.args);
  const notApplied = [
    ...listed("features", Object.keys(objectOf(file.features)).map(featureName)),
    ...IGNORED.filter((key) => isSet(file[key])),
    ...(isSet(build.options) ? ["build.options"] : []),
    ...args.left,
    ...env.left,
  ];
  // `dockerFile` and `context` at the top are the older spelling.
  const dockerfile = build.dockerfile ?? file.dockerFile;
  if (dockerfile) {
    const source = {
      dockerfile: inRepository(path, dockerfile),
      context: inRepository(path, build.context || file.context || "."),
      args: args.plain,
      target: plainValue(build.target) || null,
    };
    return { source, env: env.plain, notApplied };
  }
  const image = typeof file.image === "string" ? plainValue(file.image.trim()) : null;
  if (image && /^\w[\w./:@-]*$/.test(image)) return { source: { image }, env: env.plain, notApplied };
  if (file.image) throw unusable(path, "has an image that is not a plain name");
  if (!file.dockerComposeFile) throw unusable(path, "names neither an image nor a Dockerfile");
  throw new Refusal(
    "invalid",
    `${path} uses Docker Compose, which is not applied.`,
    "Give the project the image or the Dockerfile of its main container, and the others as services.",
  );
}
