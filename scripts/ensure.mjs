// Installs and builds what is missing. It runs before anything is installed, so it needs only Node.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {});

function run(program, args) {
  const { status } = spawnSync(program, args, { stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`"${program} ${args.join(" ")}" failed. Its own words are above.`);
  process.exit(1);
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 20)) {
  console.error(`This is Node ${process.versions.node}. Install Node 20.20 or later.`);
  process.exit(1);
}

// The packed package comes built, and without the sources.
if (existsSync("scripts/build.mjs")) {
  const installed = readJson("node_modules/.package-lock.json").packages ?? {};
  const locked = Object.entries(readJson("package-lock.json").packages ?? {});
  const missing = ([path, { version, optional }]) =>
    path !== "" && !optional && installed[path]?.version !== version;
  if (locked.some(missing)) run("npm", ["ci", "--include=dev"]);
  run(process.execPath, ["scripts/build.mjs"]);
} else if (!existsSync("node_modules") && !process.cwd().includes("node_modules")) {
  run("npm", ["install", "--omit=dev", "--ignore-scripts"]);
}
