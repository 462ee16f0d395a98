import { commitsBetween } from "../../adapters/git/history.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { CONVENTIONAL_TYPE, commitMessage } from "../../core/formats/commit-message.ts";
import { signOffOf } from "../../core/policy/authorship.ts";
import { personAddress } from "../../db/board/requester.ts";
import type { Db } from "../../db/connect.ts";
import type { ManifestHome } from "./manifest-home.ts";

const RECENT = 10;

/** It is a conventional commit, unless the history is long enough to show that the team writes none. */
export async function manifestMessage(
  db: Db,
  { mirror, project }: ProjectPorts,
  { tip, committed }: ManifestHome,
  person: string,
): Promise<string> {
  const recent = await commitsBetween(mirror, undefined, tip, RECENT);
  const isPlain = recent.length === RECENT && !recent.some(({ subject }) => CONVENTIONAL_TYPE.test(subject));
  const verb = committed ? "Change" : "Add";
  return commitMessage(
    `${isPlain ? verb : `chore: ${verb.toLowerCase()}`} the BeeverForge manifest`,
    `Asked for by ${person}.`,
    { coAuthor: await personAddress(db, person), signedOffBy: signOffOf(project) },
  );
}
