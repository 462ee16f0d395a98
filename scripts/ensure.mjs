// Installs and builds what is missing. It runs before anything is installed, so it needs only Node.
// It is also the `prepare` script, which npm runs after an install, before packing, and in a git dependency.
// With folders as its arguments, such as `tests`, it also installs their own packages, and builds an add-on among them.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {});

function run(program, args) {
  const { status, error } = spawnSync(program, args, { stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`"${program} ${args.join(" ")}" failed. ${error?.message ?? "Its own words are above."}`);
  process.exit(1);
}

/** An npm that runs this script hands down its own options, such as those of `npm pack --dry-run`. */
const npm = (...args) => run("npm", [...args, "--no-global", "--no-dry-run", "--no-audit", "--no-fund"]);

function matchesLockFile(folder) {
  const installed = readJson(join(folder, "node_modules/.package-lock.json")).packages ?? {};
  return Object.entries(readJson(join(folder, "package-lock.json")).packages ?? {}).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/** In any node_modules above too, which is where they are when this package is a dependency. */
function isInstalled(name) {
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  return folders.some((folder) => existsSync(join(folder, name)));
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 20)) {
  console.error(`This is Node ${process.versions.node}. Install Node 20.20 or later.`);
  process.exit(1);
}

const preparing = process.env.npm_lifecycle_event === "prepare";
const justInstalled = preparing && process.env.npm_command !== "pack" && existsSync("node_modules");

// npm links its temporary clone into the global folder, and then unpacks dependencies over it.
if (preparing && process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
  console.error("npm cannot install this package globally from a git URL.");
  console.error("Run npm pack in a clone, then: npm install --global ./beeverforge-*.tgz");
  process.exit(1);
}

if (!existsSync("scripts/build.mjs")) {
  // The packed package comes built, and without the sources.
  const needed = Object.keys(readJson("package.json").dependencies);
  if (!preparing && !needed.every(isInstalled)) npm("install", "--omit=dev", "--ignore-scripts");
} else if (justInstalled && !existsSync("node_modules/esbuild")) {
  console.error("Nothing is built, since the development dependencies were left out.");
} else {
  // Never from inside an install, which would call this script again without end.
  if (!justInstalled && !matchesLockFile(".")) npm("ci", "--include=dev");
  for (const folder of process.argv.slice(2)) {
    if (!matchesLockFile(folder)) npm("ci", `--prefix=${folder}`);
    else if (folder.startsWith("addons/")) npm("run", "prepare", "--silent", `--prefix=${folder}`);
  }
  run(process.execPath, ["scripts/build.mjs"]);
}
