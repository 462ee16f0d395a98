import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { setAuthor } from "../../core/policy/authorship.ts";
import { filled, patternOf, unblocked } from "../../core/policy/branch-names.ts";

async function keyChecks({ project, forge, committer }: ProjectPorts): Promise<Check[]> {
  const name = "signing key";
  try {
    const { key, email } = await committer();
    if (!key) return [];
    if (forge.site && !project.author) {
      const message = `Commits are signed as ${email}, which no account has, so the forge cannot verify them.`;
      return [{ name, status: "warning", message, remedy: setAuthor(project) }];
    }
    const message = `Commits and tags are signed. To verify them, the account of ${email} needs this signing key: ${key.publicKey}`;
    return [{ name, status: "ok", message }];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { message, remedy } = error;
    return [{ name, status: "failed", message, remedy, credentials: [project.signingKey ?? ""] }];
  }
}

/** Whether the project's commits can be made, and the forge would take them on `branch` and merge them into `baseBranch`. */
export const commitChecks = async (
  ports: ProjectPorts,
  baseBranch: string,
  branch: string,
): Promise<Check[]> => [
  ...(await keyChecks(ports)),
  ...((await ports.forge.site?.checkCommits?.(baseBranch, branch)) ?? []),
];

/** Throws the first of those checks that fails. */
export async function refuseUnfitCommits(
  ports: ProjectPorts,
  baseBranch: string,
  branch: string,
): Promise<void> {
  for (const check of await commitChecks(ports, baseBranch, branch))
    if (check.status === "failed")
      throw new Refusal("forbidden", check.message, check.remedy, { credential: Boolean(check.credentials) });
}

/** Stands for any job's branch. */
export async function exampleBranch({ project, mirror }: ProjectPorts): Promise<string> {
  const name = filled(patternOf(project), { card: "1", issue: "1", slug: "add-a-page", job: "a1b2c3d4" });
  return unblocked(name, [...(await mirror.branches()).keys()]);
}
