import picomatch from "picomatch";
import { z } from "zod";
import type { Check } from "../../core/contracts/projects/check.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { setAuthor, setSigningKey } from "../../core/policy/authorship.ts";
import { nullOn } from "../github-style/refusals.ts";
import { part, type Rest } from "../github-style/rest.ts";
import { repositoryShape } from "../github-style/shapes.ts";

// Where signatures are required, Gitea merges only if it can sign the merge itself. Its setting MERGES lists the
// conditions for that, and a refusal names the first one that is not met.

const SERVER = "[repository.signing] of Gitea's app.ini";
const GIVE_A_KEY = `Have its admin set SIGNING_KEY, SIGNING_NAME and SIGNING_EMAIL in ${SERVER}, and for an SSH key SIGNING_FORMAT = ssh.`;
const without = (rule: string): string => `or take ${rule} out of MERGES in ${SERVER}`;
const verifiable = (project: Project): string =>
  project.signingKey
    ? "Add the signing key's public key to the account that has the author's address, and choose Verify beside it there. Commits that people have added need a verified signature too."
    : `${setSigningKey(project)}\nThe commits that it has made stay unsigned, so skip the card and move it back to To do.`;

const conditions: Partial<Record<string, (project: Project) => [problem: string, remedy: string]>> = {
  nokey: () => ["it has no key of its own", GIVE_A_KEY],
  never: () => ["it is set never to sign merges", `Have its admin set MERGES = commitssigned in ${SERVER}.`],
  pubkey: () => ["the token's account has no key", `Add a key to that account, ${without("pubkey")}.`],
  twofa: () => [
    "the token's account has no second factor",
    `Enrol one for that account, ${without("twofa")}.`,
  ],
  approved: () => ["the pull request has no approval", `Approve it, ${without("approved")}.`],
  basesigned: () => [
    "the base branch's last commit is not verified",
    `Push a signed commit there, ${without("basesigned")}.`,
  ],
  headsigned: (project) => ["the pull request's last commit is not verified", verifiable(project)],
  commitssigned: (project) => ["a commit of the pull request is not verified", verifiable(project)],
};

/** Explains Gitea's "wont sign: twofa". Null for any other words. */
export function signingRefusal(project: Project, words: string): Refusal | null {
  if (/protected from unverified commit/.test(words))
    return new Refusal(
      "conflict",
      "The branch requires signed commits, and Gitea could not verify one that the merge would add.",
      `For a commit of the pull request: ${verifiable(project)}\nFor Gitea's own: ${GIVE_A_KEY}`,
    );
  const [problem, remedy] = conditions[/wont sign: (\w+)/.exec(words)?.[1] ?? ""]?.(project) ?? [];
  if (!remedy) return null;
  return new Refusal(
    "conflict",
    `The branch requires signed commits, and Gitea will not sign the merge: ${problem}.`,
    remedy,
  );
}

const branchShape = z.object({
  protected: z.boolean(),
  commit: z.object({ verification: z.object({ verified: z.boolean() }).nullish() }),
});
const protectionsShape = z.array(z.object({ rule_name: z.string(), require_signed_commits: z.boolean() }));

async function hasOwnKey(rest: Rest): Promise<boolean> {
  const shown = (format: string): Promise<unknown> =>
    rest.get(`/signing-key.${format}`, z.unknown()).catch(nullOn(404));
  return Boolean((await shown("gpg")) || (await shown("pub")));
}

/** What Gitea's protection has against the project's commits, on a job's branch and on its base. */
export async function checkCommits(
  rest: Rest,
  project: Project,
  baseBranch: string,
  branch: string,
): Promise<Check[]> {
  const name = "signatures";
  const protections = await rest.get("/branch_protections", protectionsShape).catch(nullOn(403, 404));
  if (!protections) {
    if (project.signingKey) return [];
    const base = await rest.get(`/branches/${part(baseBranch)}`, branchShape).catch(nullOn(404));
    if (!base?.protected || !base.commit.verification?.verified) return [];
    const message = `${baseBranch} is protected and its last commit is signed, so it may require signatures. Gitea tells that only to the repository's admins.`;
    return [{ name, status: "warning", message, remedy: `If it does: ${setSigningKey(project)}` }];
  }
  // They come in the order of their priority, and only the first that matches applies.
  const requires = (it: string): boolean =>
    protections.find(({ rule_name }) => picomatch.isMatch(it, rule_name, { dot: true }))
      ?.require_signed_commits ?? false;
  const signedOn = [branch, baseBranch].find(requires);
  if (!signedOn) return [];
  const required = `Gitea requires signed commits on ${signedOn}`;
  if (!project.signingKey) {
    const message = `${required}, and the project has no signing key.`;
    return [{ name, status: "failed", message, remedy: setSigningKey(project) }];
  }
  if (!project.author) {
    const message = `${required}, and verifies them only for an account's address.`;
    return [{ name, status: "failed", message, remedy: setAuthor(project) }];
  }
  if (requires(baseBranch) && !(await hasOwnKey(rest))) {
    // A fast-forward makes no commit, so a server may allow it without a key.
    const { allow_squash_merge, allow_merge_commits } = await rest.get("", repositoryShape);
    const status = allow_squash_merge || allow_merge_commits ? "failed" : "warning";
    const message = `${required}, and has no key of its own to sign a merge with.`;
    return [{ name, status, message, remedy: GIVE_A_KEY }];
  }
  return [{ name, status: "ok", message: `${required}, and the project has a signing key.` }];
}
