import { tagObject } from "../../adapters/git/commits.ts";
import type { Release } from "../../core/contracts/jobs/evidence.ts";
import { commitMessage } from "../../core/formats/commit-message.ts";
import { signOffOf } from "../../core/policy/authorship.ts";
import { announce } from "../../db/changes.ts";
import { fetchRepository } from "../base-branch.ts";
import type { ProjectServices } from "../services.ts";
import { followTags } from "./questions.ts";

/** Does `work` while nothing else of the factory's changes the project's tags, or its questions about them. */
export const withReleaseLock = <T>(services: ProjectServices, work: () => Promise<T>): Promise<T> =>
  services.locks.hold(`release ${services.project.name}`, work);

/** False if the tag exists. Hold the release lock. */
export async function pushRelease(
  services: ProjectServices,
  { tag, commit }: Release,
  subject: string,
  person: string,
): Promise<boolean> {
  const { db, forge, mirror, project } = services;
  const message = commitMessage(subject, `Approved by ${person}.`, { signedOffBy: signOffOf(project) });
  const object = await tagObject(mirror, { tag, commit }, message, await services.committer());
  const made = await mirror.push(await forge.remote(), object, `refs/tags/${tag}`, null);
  // The tag is there whatever fails now, and the project's watch tells the jobs later.
  await fetchRepository(services)
    .then(() => followTags(services))
    .catch((error) => services.warn(`Telling the jobs of ${project.name} about ${tag}`, error));
  await announce(db, { topic: "deploy", project: project.name });
  return made;
}
