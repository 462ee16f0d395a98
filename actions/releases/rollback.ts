import { z } from "zod";
import { once, seal } from "../../adapters/seal.ts";
import { short } from "../../core/contracts/card.ts";
import { optionRoles } from "../../core/contracts/jobs/wait.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { RollbackOffer } from "../../core/contracts/releases/environments.ts";
import type { Rollback } from "../../core/contracts/releases/production.ts";
import { targetNamed } from "../../core/formats/rollback-offer.ts";
import { isNewer, releasesAmong } from "../../core/policy/releases/versions.ts";
import { readProject } from "../../db/projects/projects.ts";
import { latestRollbacks, storeRollback } from "../../db/releases/rollbacks.ts";
import { action, type Call, projectField, whole } from "../action.ts";
import { requireScope } from "../rights.ts";
import { inRepository, repositoryResult } from "../tasks.ts";
import { requireListed, versionIn } from "./rights.ts";

const RETRIES_LOOKED_AT = 50;

const tagField = z.string().trim().min(1).max(300);

const rollbackSchema = z.strictObject({
  project: projectField,
  to: tagField
    .optional()
    .describe("The earlier release's tag. By default the newest that production has not failed on"),
  from: tagField
    .optional()
    .describe("The tag that was seen as the latest release. If another is by now, the rollback is refused"),
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,40}$/i, "Give at least 7 characters of a commit's id")
    .optional()
    .describe("The commit that the earlier release was seen to have, likewise"),
  version: z.string().max(100).optional().describe("Of the new tag. By default the next version"),
  note: z.string().trim().max(4000).optional(),
});
type Given = z.infer<typeof rollbackSchema>;

const madeSchema = z.object({
  tag: z.string().describe("The new tag"),
  commit: z.string(),
  from: z.string(),
  to: z.string(),
});

type Made = z.infer<typeof madeSchema>;

const made = ({ from, to }: Rollback, tag: string): Made => ({
  tag,
  commit: to.commit,
  from: from.tag,
  to: to.tag,
});

const lookAgain = (project: string): string => `See where it stands with: beeverforge releases ${project}`;

/** The same request again, as after a lost reply, gets the first one's tag. */
async function madeBefore({ db, person }: Call, given: Given): Promise<Made | null> {
  for (const { payload, result } of await latestRollbacks(db, given.project, RETRIES_LOOKED_AT)) {
    if (!result || !("tag" in result)) continue;
    const rollback: Rollback = JSON.parse(payload);
    const prefix = result.tag.slice(0, -rollback.version.length);
    const same =
      rollback.person === person.login &&
      rollback.from.tag === given.from &&
      [undefined, rollback.to.tag, rollback.to.tag.replace(prefix, "")].includes(given.to) &&
      [undefined, rollback.version, result.tag].includes(given.version?.trim());
    if (same) return made(rollback, result.tag);
  }
  return null;
}

function chosenTarget(offer: RollbackOffer, { project, to, commit }: Given): Rollback["to"] {
  const target = targetNamed(offer, to);
  if (!target) {
    const tags = offer.targets.map(({ tag }) => tag).join(", ");
    throw new Refusal(
      "invalid",
      `${to} is not among the earlier releases on offer.`,
      `Choose one of: ${tags}.`,
    ).at("to");
  }
  if (commit && !target.commit.startsWith(commit.toLowerCase()))
    throw new Refusal(
      "conflict",
      `${target.tag} is at ${short(target.commit)}, not ${short(commit)}.`,
      lookAgain(project),
    );
  return { tag: target.tag, commit: target.commit };
}

async function rollBack(call: Call, given: Given): Promise<Made> {
  const { db, person, sealPrivateKey } = call;
  const { name: project, repo } = await readProject(db, given.project);
  const { survey } = await inRepository(
    call,
    "survey",
    { project },
    { repo, remedy: "Nothing was done. Try again in a moment." },
  );
  const { latestRelease: from, rollback: offer } = survey;
  if (from && given.from !== undefined && given.from !== from.tag)
    throw new Refusal(
      "conflict",
      `The latest release is ${from.tag} by now, not ${given.from}.`,
      lookAgain(project),
    );
  if (!from || !offer)
    throw new Refusal(
      "conflict",
      `${project} has no earlier release to go back to.`,
      "Revert the card that did the harm, and release that.",
    );
  requireListed(person, offer.approvers, "Or correct the manifest.");
  const to = chosenTarget(offer, given);
  const version = given.version
    ? versionIn(given.version, offer.tagPrefix, offer.version, "version")
    : offer.version;
  if (!isNewer(version, releasesAmong([from], offer.tagPrefix)[0]))
    throw new Refusal(
      "invalid",
      `Version ${version} is not above ${from.tag}.`,
      `Give ${offer.version} or higher.`,
    ).at("version");
  // Last, so that nobody types a password for a rollback that would be refused anyway.
  requireScope(person, "release", "Rolling production back");

  const rollback = {
    project,
    from,
    to,
    version,
    person: person.login,
    note: given.note || undefined,
    ...once(),
  };
  const task = await storeRollback(db, { project, ...seal(rollback, sealPrivateKey) });
  const remedy = `The rollback is stored, and is carried out as soon as that is over. ${lookAgain(project)}`;
  const { rollback: result } = await repositoryResult<"rollback">(call, task, { repo, remedy });
  if ("problem" in result) throw new Refusal("conflict", result.problem, lookAgain(project));
  return made(rollback, result.tag);
}

export const rollbackActions = {
  "release.rollback": action({
    summary: "Release an earlier release's commit again, under a new tag. It needs no card that waits",
    role: optionRoles.rollback,
    input: rollbackSchema,
    output: madeSchema,
    audit: whole,
    made: ({ tag, commit, from, to }) => ({ from, to, commit, version: tag }),
    async run(call, given) {
      // In turns, so that a request which is sent twice finds the first one's tag.
      return call.locks.hold(
        `roll back ${given.project}`,
        async () => (await madeBefore(call, given)) ?? rollBack(call, given),
      );
    },
  }),
};
