import type { Draft, DraftLine } from "../contracts/projects/onboarding.ts";
import { Refusal } from "../contracts/refusal.ts";
import { devcontainersIn, readDevcontainer } from "../formats/devcontainer.ts";
import { INSTALLABLE, installers, isInstallerFile, needsCorepack } from "./installers.ts";
import { isPinFile, type Pin, pinsIn } from "./pins.ts";
import type { Tools } from "./stack.ts";
import {
  allTools,
  IN_DEFAULT_IMAGE,
  programsIn,
  type Tool,
  toolchains,
  toolNamed,
  versionOf,
} from "./toolchains.ts";

/** What the CI jobs in a draft say about their tools. */
export interface CiTools {
  /**
   * From setup actions, for any tool: `node`, `pnpm`, `julia`. An empty version means the one that the repository
   * pins, as with `node-version-file`.
   */
  versions: (Omit<Pin, "tool"> & { tool: string })[];
  /** From `container:`, or GitLab's `image:`. */
  image?: { name: string; source: string } | null;
}

export interface ImageQuestion {
  paths: string[];
  /** The texts of the files that `imageFiles` names. */
  texts: Map<string, string>;
  tools: Tools;
  /** The draft's setup and gates. */
  commands: string[];
  /** The folders that they run in, such as `api`. */
  folders: string[];
  /** Left out if the draft is not from CI. */
  ci?: CiTools;
}

type Offer = Pick<Draft, "image" | "dockerfile" | "imageReason">;

export interface ImageChoice extends Offer, Pick<Draft, "warnings"> {
  /** These go before the draft's own setup. They install what the image lacks, such as pnpm. */
  setup: DraftLine[];
}

const NO_OFFER: Offer = { image: null, dockerfile: null, imageReason: null };
const MOST_PIN_FILES = 60;

/** Images with neither git nor a language. */
const BARE_SYSTEM = /^(docker\.io\/)?(library\/)?(ubuntu|debian|alpine|fedora|busybox|docker)(:|@|$)/;

/** The files whose text `chooseImage` needs. `folders` are those that may hold a project. */
export function imageFiles(paths: string[], folders: string[]): string[] {
  const prefixes = ["", ...folders.map((folder) => `${folder}/`)];
  const pins = paths
    .filter((path) => prefixes.some((it) => path.startsWith(it) && isPinFile(path.slice(it.length))))
    .sort((a, b) => a.split("/").length - b.split("/").length)
    .slice(0, MOST_PIN_FILES);
  return [...new Set([...devcontainersIn(paths).slice(0, 1), ...pins, ...paths.filter(isInstallerFile)])];
}

const names = (tools: Tool[]): string => tools.map((tool) => toolchains[tool].name).join(" and ");

function fromDevcontainer({ paths, texts }: ImageQuestion, warnings: string[]): Offer | null {
  const [path] = devcontainersIn(paths);
  if (!path) return null;
  try {
    const { source, env, notApplied } = readDevcontainer(path, texts.get(path) ?? "");
    const passOver = (cause: string): null => {
      warnings.push(`${path} ${cause}, so the image is not taken from it.`);
      return null;
    };
    if (!("image" in source) && !paths.includes(source.dockerfile))
      return passOver(`names ${source.dockerfile}, which is not in the repository`);
    const features = notApplied.find((it) => it.startsWith("features"));
    const isBare = "image" in source && (BARE_SYSTEM.test(source.image) || /\/base\b/.test(source.image));
    if (isBare && features && allTools.some((tool) => new RegExp(`\\b${tool}\\b`).test(features)))
      return passOver(`gets its languages from ${features}, which are not applied`);
    // A Go that is older than go.mod asks for builds nothing.
    const [has, wanted] = [
      /\/?\bgo(?:lang)?:(?:[\d.]+-)?1\.(\d+)/.exec("image" in source ? source.image : ""),
      /^go 1\.(\d+)/m.exec(texts.get("go.mod") ?? ""),
    ].map((found) => Number(found?.[1]));
    if (Number(has) < Number(wanted)) return passOver(`has Go 1.${has}, and go.mod needs 1.${wanted}`);
    if (notApplied.length > 0) warnings.push(`Not applied from ${path}: ${notApplied.join(", ")}.`);
    if ("image" in source && Object.keys(env).length === 0)
      return { ...NO_OFFER, image: source.image, imageReason: `${path} names this image.` };
    const what =
      "image" in source ? `names the image ${source.image} and its variables` : `builds ${source.dockerfile}`;
    return { ...NO_OFFER, dockerfile: path, imageReason: `${path} ${what}.` };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warnings.push(`${error.message} So the image is not taken from it.`);
    return null;
  }
}

/** A language's own image counts as its version, since the slim and Alpine ones, PHP's and the JDK's have no git. */
function pinOfImage({ name, source }: NonNullable<CiTools["image"]>): Pin | null {
  const [repository = "", tag = ""] = name.replace(/^(docker\.io\/)?(library\/)?|@.*/g, "").split(":");
  const tool = allTools.find((it) => toolchains[it].images.test(repository));
  return tool ? { tool, version: /^\d[\d.]*/.exec(tag)?.[0] ?? "", source } : null;
}

function fromCiImage(image: CiTools["image"], warnings: string[]): Offer | null {
  if (!image || pinOfImage(image)) return null;
  const { name, source } = image;
  if (BARE_SYSTEM.test(name) || !/^\w[\w./:@-]*$/.test(name)) {
    const cause = BARE_SYSTEM.test(name) ? "has no git" : "is not a plain name";
    warnings.push(`The image ${name} in ${source} ${cause}, so it is not offered.`);
    return null;
  }
  const withGit = name.replace(/^((?:maven|gradle):.+)-alpine$/, "$1");
  return { ...NO_OFFER, image: withGit, imageReason: `CI runs in ${name} (${source}).` };
}

interface Need {
  tool: Tool;
  version: string;
  reason: string;
  fitsDefault: boolean;
}

function needOf(tool: Tool, pins: Pin[], programs: Set<string>, warnings: string[]): Need {
  const { name } = toolchains[tool];
  const pin = pins.find((it) => it.tool === tool && it.version);
  const understood = pin && versionOf(tool, pin.version);
  if (pin && !understood)
    warnings.push(`The ${name} version "${pin.version.slice(0, 60)}" in ${pin.source} is not understood.`);
  const version = understood || (versionOf(tool, "") ?? "");
  // The default image has uv in place of pip.
  const lacksPip = tool === "python" && (programs.has("pip") || programs.has("pip3"));
  const fitsDefault = IN_DEFAULT_IMAGE[tool] === version && !lacksPip;
  const reason = understood
    ? `${pin.source} asks for ${name} ${pin.version}.`
    : `The default box image has no ${tool === "python" ? "pip" : name}.`;
  return { tool, version, reason, fitsDefault };
}

function fromVersions(question: ImageQuestion, warnings: string[]): Offer {
  const { texts, folders, ci } = question;
  const programs = programsIn(question.commands);
  const fromImage = ci?.image && pinOfImage(ci.image);
  const inCi: Pin[] = [];
  for (const { tool: name, version, source } of ci?.versions ?? []) {
    const tool = toolNamed(name);
    if (tool) inCi.push({ tool, version, source });
    else if (!INSTALLABLE.includes(name))
      warnings.push(
        `${source} sets up ${name}, for which no image is known. Name one that has it with --image.`,
      );
  }
  if (fromImage) inCi.push(fromImage);
  const pins = [...inCi, ...pinsIn(texts, folders)];
  const called = allTools.filter((tool) => toolchains[tool].programs.some((it) => programs.has(it)));
  // Behind `make test` or a script may be any tool that the repository pins.
  const implied = called.length + inCi.length === 0 ? pins : inCi;
  const needs = allTools
    .filter((tool) => called.includes(tool) || implied.some((it) => it.tool === tool))
    .map((tool) => needOf(tool, pins, programs, warnings));
  const [first, ...others] = needs;
  const unmet = needs.filter(({ fitsDefault }) => !fitsDefault);
  if (!first || unmet.length === 0) return NO_OFFER;

  const imageOf = ({ tool, version }: Need): string => toolchains[tool].image(version, programs);
  const lacksYarn = first.tool === "node" && programs.has("yarn") && needsCorepack(texts);
  if (others.length === 0 && !lacksYarn)
    return { ...NO_OFFER, image: imageOf(first), imageReason: first.reason };

  // uv fetches the Python that a project pins.
  if (unmet.every(({ tool }) => tool === "python") && programs.has("uv") && !programs.has("pip"))
    return NO_OFFER;
  const remedy = `Write a Dockerfile that starts FROM ${imageOf(first)} and ${
    lacksYarn ? "runs corepack enable" : `adds ${names(others.map(({ tool }) => tool))}`
  }, and name it with --dockerfile.`;
  const inDefault = needs.map(
    ({ tool }) => IN_DEFAULT_IMAGE[tool] && `${names([tool])} ${IN_DEFAULT_IMAGE[tool]}`,
  );
  warnings.push(
    inDefault.every(Boolean)
      ? `${unmet.map(({ reason }) => reason).join(" ")} The default box image has ${inDefault.join(" and ")}, which may do. For the exact versions: ${remedy}`
      : `The commands need ${names(needs.map(({ tool }) => tool))}, and no one image has them all. ${remedy}`,
  );
  return NO_OFFER;
}

/**
 * The image to offer with a draft: devcontainer.json's, or CI's, or one with the versions that CI or the repository
 * names. None is offered if the default image will do, or if the project has tools of its own.
 */
export function chooseImage(question: ImageQuestion): ImageChoice {
  const { tools, ci } = question;
  const warnings: string[] = [];
  if (tools === "own") return { ...NO_OFFER, warnings, setup: ci ? installers(question, false) : [] };
  const offer =
    fromDevcontainer(question, warnings) ??
    fromCiImage(ci?.image, warnings) ??
    fromVersions(question, warnings);
  return { ...offer, warnings, setup: installers(question, offer === NO_OFFER) };
}
