import { isAbsolute } from "node:path";
import type { Project } from "../core/contracts/project.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { isHostKind, type Place, placesOf } from "../core/formats/repository-address.ts";
import { boardRows } from "../db/board.ts";
import { listProjects } from "../db/projects.ts";
import type { Call } from "./action.ts";

// What a project's GitHub or Gitea settings must not do, given the other projects.

/** Issues on a host mean that the code is there too, unless it is given as a folder. */
export const impliedForge = ({ tracker = "", repo = "", trackerRepo }: Partial<Project>): Partial<Project> =>
  isHostKind(tracker) && !trackerRepo && !isAbsolute(repo) ? { forge: tracker } : {};

const addressOf = (place: Place | undefined): string | undefined =>
  place && `${place.site}/${place.slug}`.toLowerCase();

/** Call it before anything is sent to a host. */
export async function refuseClashes({ db, portsOf }: Call, project: Project): Promise<void> {
  const others = (await listProjects(db)).filter(({ name }) => name !== project.name);
  const own = placesOf(project);
  const all = [project, ...others].flatMap((it) => Object.values(placesOf(it)));
  for (const [port, { credential, site }] of Object.entries(own)) {
    const remedy = `Store this one's token under another name, and give that name with --${port}-credential.`;
    const elsewhere = all.find((other) => other.credential === credential && other.site !== site);
    if (elsewhere)
      throw new Refusal(
        "conflict",
        `${credential} is the token for ${elsewhere.site}, so it is not sent to ${site}.`,
        remedy,
      );
    const ofAgents = Object.values(portsOf(project).agents).flatMap(({ credentials }) => credentials);
    if ([...project.credentials, ...ofAgents].includes(credential))
      throw new Refusal(
        "conflict",
        `${credential} would be both the ${port}'s token and in the agent's box.`,
        remedy,
      );
  }
  const twin =
    own.tracker && others.find((other) => addressOf(placesOf(other).tracker) === addressOf(own.tracker));
  if (!twin) return;
  throw new Refusal(
    "conflict",
    `${twin.name} already takes the issues of ${own.tracker?.slug}, and each would get two jobs.`,
    "Use that project, or give this one --tracker local.",
  );
}

/** Cards and pull requests are known by numbers that mean something else with another kind. */
export async function refuseRenumbering({ db }: Call, before: Project, after: Project): Promise<void> {
  if (before.tracker === after.tracker && before.forge === after.forge) return;
  const cards = await boardRows(db, before.name);
  if (before.tracker !== after.tracker && cards.length > 0) {
    throw new Refusal(
      "conflict",
      `${before.name} has cards, whose numbers belong to its ${before.tracker} tracker.`,
      "Add a new project for the other one.",
    );
  }
  const busy = cards.find(({ job }) => job?.pull && !job.outcome && !job.merged);
  if (busy)
    throw new Refusal(
      "conflict",
      `Card ${busy.id} has a pull request on the ${before.forge} forge.`,
      "Merge or discard it first.",
    );
}
