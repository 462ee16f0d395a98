import { MANIFEST } from "../support/repository.ts";
import { press, region, soon, textOf } from "./panel.ts";

export const fieldOf = (page, label) => page.getByLabel(label, { exact: true });

/** Fills in the first step of /new-project, for a folder with a scripted agent in `process` boxes. */
export async function describeProject(page, { name, repo, command }) {
  await fieldOf(page, "Repository").fill(repo);
  await fieldOf(page, "Name").fill(name);
  await fieldOf(page, "Agent").selectOption("command");
  await fieldOf(page, "Command").fill(command);
  await fieldOf(page, "Box").selectOption("process");
}

/**
 * Walks from /new-project, where `page` has to be, to the page of the project's first card, which is in To do.
 * The repository has no manifest yet. `manifest` is a text that takes the place of the inferred one.
 *
 * @example
 * await walkNewProject(page, { name: "shop", repo: repo.path, command: agent.command, title: "Say hello" });
 */
export async function walkNewProject(page, { manifest, title, body = "", ...project }) {
  await describeProject(page, project);
  await press(page, "Add the project");
  if (manifest) await fieldOf(page, MANIFEST).fill(manifest);
  await press(page, "Commit to main");
  await press(page, "Commit");
  await press(page, "Write a first card");
  await textOf(region(page, "Spending caps")).toMatch(/spent \$20\.00.*none.*At \$100\.00/s);
  await page.getByLabel("Title").fill(title);
  await page.getByLabel(/^Ticket/).fill(body);
  await press(page, "Start the card");
  await soon(() => new URL(page.url()).pathname).toBe("/card");
}
