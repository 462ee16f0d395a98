import { Reach } from "./reach.ts";
import { nameOf, type Snapshot } from "./snapshot.ts";

const builder =
  /^(?:build|compile|generate|codegen|bundle:.*|build[:_-].*|tsc|tsup|tsdown|unbuild|rollup|webpack|esbuild|babel|swc|cc|gcc|g\+\+|clang|cmake|ninja|meson|maturin|setup\.py|protoc|package|assemble|publishToMavenLocal|--no-editable)$/;

function builds(words: string[]): boolean {
  const names = words.map(nameOf);
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  if (has(builder) || (has(/^g?make$/) && !has(/^(?:deps|setup|bootstrap)$/))) return true;
  if (!names.includes("install")) return false;
  // These copy the project itself. An editable install only points to it.
  const isCopied = (word: string, index: number): boolean =>
    /^\.(?:$|[/[])/.test(word) && !/^(?:-[erc]|--editable)$/.test(words[index - 1] ?? "");
  return has(/^mvnw?$/) || (has(/^(?:pip[\d.]*|cargo|go)$/) && words.some(isCopied));
}

/**
 * Whether `setup` makes something out of the project's own source, as `pip install .` does, or `npm ci` with a `prepare`
 * script that compiles. Its result on the base must then not stand in for another commit's.
 */
export const setupBuildsSource = async (tree: Snapshot, setup: string[]): Promise<boolean> =>
  (await Reach.of(tree, setup)).commands.some(builds);
