import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire, register } from "node:module";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Refusal } from "../../core/contracts/refusal.ts";
import { layout } from "../layout.ts";

/**
 * Wherever an add-on lies, `beeverforge/addon` is this installation's, so that its refusals are recognized.
 * `addon:` asks for a package as a file somewhere else would, which Node offers no other way to do.
 */
const hooks = (api: string): string => `export function resolve(specifier, context, next) {
  if (specifier === "beeverforge/addon") return { url: ${JSON.stringify(api)}, shortCircuit: true };
  if (!specifier.startsWith("addon:")) return next(specifier, context);
  const [name, parentURL] = JSON.parse(specifier.slice(6));
  return next(name, { ...context, parentURL });
}`;

let hooked = false;

const asSeenFrom = (folder: string, name: string): string =>
  import.meta.resolve(`addon:${JSON.stringify([name, pathToFileURL(join(folder, "package.json")).href])}`);

function entryOfFolder(folder: string): string {
  const file = join(folder, "package.json");
  const { name, exports } = existsSync(file)
    ? JSON.parse(readFileSync(file, "utf8"))
    : { name: "", exports: null };
  return exports ? asSeenFrom(folder, name) : pathToFileURL(createRequire(file).resolve(folder)).href;
}

/** The URL of a listed add-on's module. A package is looked for in `from`/addons, above it, and beside BeeverForge. */
export function findAddon(listed: string, from: string): string {
  if (!hooked)
    register(`data:text/javascript,${encodeURIComponent(hooks(pathToFileURL(layout.entry("addon")).href))}`);
  hooked = true;
  if (/^[./~]/.test(listed)) {
    const path = resolve(from, listed.replace(/^~(?=$|\/)/, homedir()));
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found)
      throw new Refusal("not_found", `There is no ${path}.`, "Correct the path in BEEVERFORGE_ADDONS.");
    return found.isDirectory() ? entryOfFolder(path) : pathToFileURL(path).href;
  }
  for (const folder of [join(from, "addons"), layout.packageRoot]) {
    try {
      return asSeenFrom(folder, listed);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    }
  }
  throw new Refusal(
    "not_found",
    "No such package is installed.",
    "Install it beside BeeverForge, or with npm install --prefix addons. A path starts with ./ or /.",
  );
}
