// Installs the agent CLIs for the tests, unless they are there at the lock file's versions.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

process.chdir(import.meta.dirname);

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {});
const installed = packagesIn("node_modules/.package-lock.json");
const complete = Object.entries(packagesIn("package-lock.json")).every(
  ([path, { version, optional }]) =>
    path === "" || installed[path]?.version === version || (optional && !installed[path]),
);

if (!complete) {
  const args = ["ci", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  process.exit(spawnSync("npm", args, { stdio: "inherit" }).status ?? 1);
}
