import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { Publication } from "../../core/contracts/releases/notes.ts";
import { releasesPath } from "../../core/formats/links.ts";
import { literal } from "../../core/formats/pulls/markdown.ts";
import { notesText } from "../../core/formats/release-notes.ts";
import { disarmed } from "../../core/formats/text.ts";
import { cleanedNotes } from "../../core/policy/releases/notes.ts";
import { isPreRelease, releasesAmong } from "../../core/policy/releases/versions.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { dropReports, fileReport } from "../../db/notices/reports.ts";
import {
  forProject,
  isTransient,
  knownSecrets,
  type ProjectServices,
  type WorkerServices,
} from "../services.ts";
import { readRules } from "./rules.ts";

/** A push whose worker was killed may still land, so a tag that is not there is looked for this long. */
const TAG_PATIENCE_MS = 15 * 60_000;
/** An outage is worth telling people of after this many tries, or once it has lasted this long. */
const QUIET = { tries: 3, ms: 60_000 };

const reportKey = ({ tag, commit }: Publication): string => `forge release ${tag} ${commit}`;

/** False if the tag is not there. A forge would make it, and so release a commit that somebody has taken back. */
async function publishTag(
  services: ProjectServices,
  { tag, commit, subject, notes }: Publication,
): Promise<boolean> {
  const { prod_tag_prefix: prefix } = (await readRules(services)).rules;
  const tags = await services.mirror.tags();
  if (!tags.some((it) => it.tag === tag && it.commit === commit)) return false;
  await services.forge.publishRelease?.({
    tag,
    commit,
    body: notes ? notesText(cleanedNotes(notes, await knownSecrets(services))) : disarmed(literal(subject)),
    prerelease: isPreRelease(tag, prefix),
    latest: releasesAmong(tags, prefix)[0]?.tag === tag,
  });
  return true;
}

async function report(services: ProjectServices, publication: Publication, error: unknown): Promise<void> {
  const { project, tag } = publication;
  const why = error instanceof Refusal ? `${error.message} ${error.remedy}` : explain(error);
  await fileReport(services.db, services.publicUrl, {
    project,
    key: reportKey(publication),
    title: `The notes of ${tag} are not published yet`,
    message: [
      redact(why, await knownSecrets(services)),
      `That holds up neither the tag nor its deployment. The factory tries again every few minutes. To end that, create the release on the forge yourself, or run: beeverforge project set ${project} --publish-releases off`,
    ].join("\n"),
    path: releasesPath(project),
  });
}

/** Publishes a tag's notes as the forge's release. No job waits for it. While it fails a report stands, and it throws. */
export async function publishRelease(
  worker: WorkerServices,
  { input, tries }: { input: Publication; tries: number },
): Promise<{ againAt: number } | undefined> {
  const services = await forProject(worker, input.project);
  const { db, project, forge } = services;
  const age = (): number => Date.now() - input.at;
  try {
    const isDone = !project.publishReleases || !forge.publishRelease || (await publishTag(services, input));
    await dropReports(db, project.name, [reportKey(input)]);
    return isDone || age() > TAG_PATIENCE_MS ? undefined : { againAt: Date.now() + age() / 2 };
  } catch (error) {
    if (!isTransient(error) || tries >= QUIET.tries || age() > QUIET.ms) await report(services, input, error);
    throw error;
  }
}
