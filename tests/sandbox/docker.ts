import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export function docker(...args) {
  return execFileSync("docker", args, { encoding: "utf8", stdio: "pipe" }).trim();
}

/** What Docker holds for one sandbox's installation. */
export function holdings(stateDir) {
  const id = JSON.parse(readFileSync(join(stateDir, "installation.json"), "utf8"));
  const list = (...args) =>
    docker(...args, "--filter", `label=beeverforge.installation=${id}`)
      .split("\n")
      .filter(Boolean);
  return {
    containerOf: (spec) => `beeverforge-${id}.box.${spec.id}`,
    containers: () => list("ps", "--all", "--format", "{{.Names}}"),
    images: (...filter) => list("images", "--format", "{{.Repository}}:{{.Tag}}", ...filter),
    volumes: () => list("volume", "ls", "--quiet"),
  };
}

/** Removes what an installation keeps between boxes, for engines that outlive the tests. */
export function removeHoldings(stateDir) {
  if (!existsSync(join(stateDir, "installation.json"))) return;
  const { containers, images, volumes } = holdings(stateDir);
  // Docker may still be removing one of them, and then refuses to do it again.
  const remove = (...args) => spawnSync("docker", args);
  for (const name of containers()) remove("rm", "--force", name);
  for (const name of images().filter((tag) => !tag.includes("<none>"))) remove("rmi", name);
  for (const name of volumes()) remove("volume", "rm", name);
}
