import { tagObject } from "../../adapters/git/commits.ts";
import type { Release } from "../../core/contracts/jobs/evidence.ts";
import type { ReleaseNotes } from "../../core/contracts/releases/notes.ts";
import { tagMessage } from "../../core/formats/release-notes.ts";
import { signOffOf } from "../../core/policy/authorship.ts";
import { cleanedNotes } from "../../core/policy/releases/notes.ts";
import { announce } from "../../db/changes.ts";
import { addWork, renewWork } from "../../db/work/queue.ts";
import { fetchRepository } from "../base/branch.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";
import { followTags } from "./questions.ts";

/** If the push does not report back, its tag is first looked for after this long. */
const PUSH_MS = 3000;

/** Does `work` while nothing else of the factory's changes the project's tags, or its questions about them. */
export const withReleaseLock = <T>(services: ProjectServices, work: () => Promise<T>): Promise<T> =>
  services.locks.hold(`release ${services.project.name}`, work);

/** False if the tag exists. Hold the release lock. */
export async function pushRelease(
  services: ProjectServices,
  { tag, commit }: Release,
  subject: string,
  person: string,
  shown: ReleaseNotes | null = null,
): Promise<boolean> {
  const { db, forge, mirror, project } = services;
  // A secret may have been stored since the notes were written.
  const notes = shown && cleanedNotes(shown, await knownSecrets(services));
  const message = tagMessage(subject, person, notes, signOffOf(project));
  const object = await tagObject(mirror, { tag, commit }, message, await services.committer());
  const publishes = project.publishReleases && forge.publishRelease;
  const key = `${project.name} ${tag} ${commit}`;
  if (publishes) {
    // A push cannot share a transaction with it. So the work comes first, and waits for the tag.
    const input = { project: project.name, tag, commit, subject, notes, at: Date.now() };
    await addWork(db, "forge_release", { key, project: project.name, input, at: input.at + PUSH_MS });
  }
  const made = await mirror.push(await forge.remote(), object, `refs/tags/${tag}`, null);
  if (publishes) await renewWork(db, { kind: "forge_release", key });
  // The tag is there whatever fails now, and the project's watch tells the jobs later.
  await fetchRepository(services)
    .then(() => followTags(services))
    .catch((error) => services.warn(`Telling the jobs of ${project.name} about ${tag}`, error));
  await announce(db, { topic: "deploy", project: project.name });
  return made;
}
