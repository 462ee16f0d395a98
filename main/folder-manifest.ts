import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { git } from "../adapters/git/run.ts";
import { manifestPath } from "../core/contracts/projects/manifest.ts";
import type { Draft } from "../core/contracts/projects/onboarding.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { decodeText } from "../core/formats/decoding.ts";
import { MOST_FILE_BYTES, readAndInfer } from "../core/inference/infer.ts";
import type { Tools } from "../core/inference/stack.ts";

// A manifest for a folder on this machine, with no factory.

const NOT_SOURCE =
  /^(\.(?!(mvn|devcontainer|config|github|gitlab|gitea|forgejo)$).*|node_modules|venv|target|__pycache__)$/;
const MOST_PATHS = 100_000;

/** Level by level, so that the limit cuts off only what is deep. */
function walk(folder: string): string[] {
  const paths: string[] = [];
  const prefixes = [""];
  for (const prefix of prefixes) {
    if (paths.length + prefixes.length > MOST_PATHS) break;
    try {
      for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true })) {
        if (!entry.isDirectory()) paths.push(prefix + entry.name);
        else if (!NOT_SOURCE.test(entry.name)) prefixes.push(`${prefix}${entry.name}/`);
      }
    } catch (error) {
      if (prefix === "")
        throw new Refusal("not_found", `${folder} cannot be read: ${explain(error)}`, "Name a folder.");
    }
  }
  return paths;
}

/** What git ignores is in no box, so an ignored lock file must not count. */
async function pathsIn(folder: string): Promise<string[]> {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const listing = await git(folder, args, { asUser: true }).catch(() => "");
  return (listing ? listing.split("\0").filter(Boolean) : walk(folder)).sort();
}

/** Empty for a file that is missing, huge or binary. */
function textOf(file: string): string {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MOST_FILE_BYTES ? decodeText(readFileSync(file)) : "";
  } catch {
    return "";
  }
}

export async function inferInFolder(folder: string, tools: Tools): Promise<Draft> {
  return readAndInfer(await pathsIn(folder), (path) => textOf(join(folder, path)), tools);
}

/** Gives the file's path. */
export function writeManifest(folder: string, text: string, replace: boolean): string {
  const file = join(folder, manifestPath);
  if (!replace && existsSync(file))
    throw new Refusal(
      "conflict",
      `${file} is there already, and stays as it is.`,
      "To overwrite it, add --replace.",
    );
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new Refusal(
      "conflict",
      `${file} was not written: ${explain(error)}`,
      "Put that right, and try again.",
    );
  }
  return file;
}
