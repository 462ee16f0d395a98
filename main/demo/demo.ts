import { existsSync } from "node:fs";
import { cp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { git } from "../../adapters/git/run.ts";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { shellWord } from "../../core/formats/shell.ts";
import type { Client } from "../client.ts";
import { layout } from "../layout.ts";
import { listen } from "../service.ts";
import { reservePort } from "../up/ports.ts";
import { deployer } from "./deployer.ts";

const PROJECT = "demo";
const HOST = "127.0.0.1";

async function createRepository(dir: string): Promise<void> {
  const draft = `${dir}.new`;
  await rm(draft, { recursive: true, force: true });
  await cp(layout.demo, draft, { recursive: true });
  const repo = join(draft, "service");
  const port = await reservePort();
  const manifest = await readFile(join(repo, manifestPath), "utf8");
  await writeFile(join(repo, manifestPath), manifest.replaceAll("//deployer/", `//${HOST}:${port}/`));
  await writeFile(join(draft, "port"), String(port));
  await git(repo, ["init", "--quiet", "--initial-branch=main"]);
  await git(repo, ["add", "--all"]);
  await git(repo, ["commit", "--quiet", "--message=Open the shop"]);
  await git(repo, ["tag", "v1.0.0"]);
  await rename(draft, dir);
}

async function fillBoard(dir: string, client: Client): Promise<void> {
  const repo = join(dir, "service");
  const existing = (await client("project.list", {})).find(({ name }) => name === PROJECT);
  if (existing && existing.repo !== repo) {
    throw new Refusal(
      "conflict",
      `This installation has a project ${PROJECT} of its own.`,
      "Run the demo with another BEEVERFORGE_HOME.",
    );
  }
  const command = `node ${shellWord(join(dir, "scripted-agent.mjs"))}`;
  if (!existing)
    await client("project.add", { name: PROJECT, repo, box: "process", harness: "command", command });

  const { script }: { script: { title: string; body: string; todo: boolean }[] } = await import(
    pathToFileURL(join(dir, "script.mjs")).href
  );
  const created = (await client("card.list", { project: PROJECT })).length;
  for (const { title, body, todo } of script.slice(created))
    await client("card.create", { project: PROJECT, title, body, todo });
}

/** Sets up what is missing of the demo, and runs its deployer. Returns a function that stops the deployer. */
export async function startDemo(dir: string, client: Client): Promise<() => void> {
  if (!existsSync(dir)) await createRepository(dir);
  // The port is in the demo's manifest, so it stays the same from one start to the next.
  const port = Number(await readFile(join(dir, "port"), "utf8"));
  const stop = await listen(deployer(join(dir, "service"), join(dir, "deployed")), HOST, port).catch(() => {
    throw new Refusal(
      "conflict",
      `Port ${port}, where the demo's deployer runs, is in use.`,
      "Free it, or run the demo with another BEEVERFORGE_HOME.",
    );
  });
  await fillBoard(dir, client);
  return stop;
}
