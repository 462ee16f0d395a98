import { isAbsolute } from "node:path";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import {
  hostCredentials,
  isHostKind,
  type Place,
  placesOf,
  startsPushingUnchecked,
} from "../../core/formats/repository-address.ts";
import { boardRows } from "../../db/board/rows.ts";
import { listProjects } from "../../db/projects/projects.ts";
import type { Call } from "../action.ts";

// What a project's GitHub or Gitea settings must not do, given the other projects.

/** Issues on a host mean that the code is there too, unless it is given as a folder. */
export const impliedForge = ({ tracker = "", repo = "", trackerRepo }: Partial<Project>): Partial<Project> =>
  isHostKind(tracker) && !trackerRepo && !isAbsolute(repo) ? { forge: tracker } : {};

/** A host may let the worker's key past its branch protection, so plain pushes to one are never a default. */
export function refuseUnchosenPush(project: Project, given: Partial<Project>, before?: Project): void {
  if (given.forge || !startsPushingUnchecked(project, before)) return;
  throw new Refusal(
    "invalid",
    "Say what hosts this repository. Plain git pushes merges straight to the base branch, which may bypass its protection.",
    "Add --forge github or --forge gitea. Elsewhere, add --forge local, and use an account that the protection binds.",
  ).at("forge");
}

const addressOf = (place: Place | undefined): string | undefined =>
  place && `${place.site}/${place.slug}`.toLowerCase();

function boxCredentials({ portsOf }: Call, project: Project): string[] {
  return [
    ...project.credentials,
    ...project.setupCredentials,
    ...project.gateCredentials,
    ...Object.values(portsOf(project).agents).flatMap(({ credentials }) => credentials),
  ];
}

function refuseTokenInBox(call: Call, project: Project, others: Project[]): void {
  const pairs = [project, ...others].flatMap((other): [Project, Project][] => [
    [project, other],
    [other, project],
  ]);
  for (const [hosted, boxed] of pairs) {
    const shared = hostCredentials(hosted).find((name) => boxCredentials(call, boxed).includes(name));
    if (!shared) continue;
    throw new Refusal(
      "conflict",
      `${shared} would be both the token for the repository of ${hosted.name} and in a box of ${boxed.name}.`,
      "Store a token of its own for one of the two. --forge-credential names the repository's.",
    );
  }
}

/** Call it before anything is sent to a host. */
export async function refuseClashes(call: Call, project: Project): Promise<void> {
  const others = (await listProjects(call.db)).filter(({ name }) => name !== project.name);
  refuseTokenInBox(call, project, others);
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
      ).at(`${port}Credential`);
  }
  const twin =
    own.tracker && others.find((other) => addressOf(placesOf(other).tracker) === addressOf(own.tracker));
  if (!twin) return;
  throw new Refusal(
    "conflict",
    `${twin.name} already takes the issues of ${own.tracker?.slug}, and each would get two jobs.`,
    "Use that project, or give this one --tracker local.",
  ).at("tracker");
}

/** A new address is the same repository if the host says so, or if the old one no longer answers, as after a move. */
async function isAnother(
  { portsOf }: Call,
  port: "tracker" | "forge",
  before: Project,
  after: Project,
): Promise<boolean> {
  if (before[port] !== after[port]) return true;
  if (addressOf(placesOf(before)[port]) === addressOf(placesOf(after)[port])) return false;
  const identityOf = (project: Project): Promise<string | null> | undefined => {
    const { tracker, forge } = portsOf(project, "impatient");
    return (port === "tracker" ? tracker.board : forge.site)?.identity().catch(() => null);
  };
  const [was, is] = [await identityOf(before), await identityOf(after)];
  return Boolean(was && is && was !== is);
}

/** Cards and pull requests are known by numbers, which mean something else in another place. */
export async function refuseRenumbering(call: Call, before: Project, after: Project): Promise<void> {
  const [tracker, forge] = [
    await isAnother(call, "tracker", before, after),
    await isAnother(call, "forge", before, after),
  ];
  const cards = tracker || forge ? await boardRows(call.db, before.name) : [];
  if (tracker && cards.length > 0) {
    throw new Refusal(
      "conflict",
      `${before.name} has cards, whose numbers belong to its present tracker.`,
      "Add a new project for the other one.",
    );
  }
  const busy = cards.find(({ job }) => job?.pull && !job.outcome && !job.merged);
  if (busy)
    throw new Refusal(
      "conflict",
      `Card ${busy.id} has a pull request on the present forge.`,
      "Merge or discard it first.",
    );
}
