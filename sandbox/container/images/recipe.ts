import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { isDevcontainer, readDevcontainer } from "../../../core/formats/devcontainer.ts";
import { copiedPaths } from "../../../core/formats/dockerfile/classic.ts";
import { folderOf } from "../../../core/formats/rule-imports.ts";
import { cacheKeyOf } from "../../../core/policy/boxes/cache-key.ts";
import type { CommitCache } from "../../git/cache.ts";

/** All that the base branch says about how its image is built. */
export interface Recipe {
  /** The file to name in messages. */
  path: string;
  dockerfile: string;
  /** The context's folder. The repository's root is "". */
  folder: string;
  ignored: string;
  args: Record<string, string>;
  target: string | null;
  env: Record<string, string>;
  notApplied: string[];
}

/** The repository's root, unless the files that the Dockerfile copies are only beside it. */
function contextOf(path: string, dockerfile: string, files: string[]): string {
  const has = (name: string): boolean => files.some((file) => `${file}/`.startsWith(`${name}/`));
  const [copied, own] = [copiedPaths(dockerfile), folderOf(path)];
  return !copied.every(has) && copied.every((name) => has(`${own}/${name}`)) ? own : "";
}

/** Reads the Dockerfile or the devcontainer.json that a project names, as the base has it. */
export async function readRecipe(
  cache: CommitCache,
  spec: BoxSpec,
  named: string,
  files: string[],
): Promise<Recipe> {
  const read = (path: string): Promise<string | null> => cache.text(cacheKeyOf(spec), spec.base, path);
  const required = async (path: string): Promise<string> => {
    const text = await read(path);
    if (text !== null) return text;
    throw new Refusal(
      "invalid",
      `There is no ${path} on the base branch of ${spec.project}${path === named ? "" : `, although ${named} names it`}.`,
      `Commit it, or name another with: beeverforge project set ${spec.project} --dockerfile PATH`,
    );
  };
  const text = await required(named);
  const plain = { dockerfile: named, context: null, args: {}, target: null };
  const { source, ...extras } = isDevcontainer(named)
    ? readDevcontainer(named, text)
    : { source: plain, env: {}, notApplied: [] };
  if ("image" in source) {
    const bare = { folder: "", ignored: "*", args: {}, target: null };
    return { path: named, dockerfile: `FROM ${source.image}`, ...bare, ...extras };
  }
  const { dockerfile: path, args, target } = source;
  const dockerfile = path === named ? text : await required(path);
  const folder = source.context ?? contextOf(path, dockerfile, files);
  const ignored =
    (await read(`${path}.dockerignore`)) ?? (await read(`${folder && `${folder}/`}.dockerignore`));
  return { path, dockerfile, folder, ignored: ignored ?? "", args, target, ...extras };
}
