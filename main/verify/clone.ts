import { resolve } from "node:path";
import { Ancestry } from "../../adapters/git/ancestry.ts";
import { GitFailure } from "../../adapters/git/run.ts";
import { short } from "../../core/contracts/card.ts";
import { Refusal } from "../../core/contracts/refusal.ts";

export const FETCH = "Bring the clone up to date with: git fetch --tags";

/** A partial clone must not fetch what it lacks, and a graft must not change the history. The user's settings say which folders are safe. */
const offline = {
  asUser: true,
  env: { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none", GIT_GRAFT_FILE: "/dev/null/none" },
};

/** A person's clone, if it has the whole history of the repository with these first commits. */
export async function openClone(folder: string, roots: string[]): Promise<Ancestry> {
  const clone = new Ancestry(resolve(folder), offline);
  const [shallow] = await clone.lines(["rev-parse", "--is-shallow-repository"]).catch((error) => {
    if (!(error instanceof GitFailure)) throw error;
    throw new Refusal(
      "not_found",
      `${folder} cannot be read as a git repository: ${error.words}`,
      "Give the folder of a clone as --repo.",
    );
  });
  if (shallow === "true")
    throw new Refusal(
      "invalid",
      `${folder} is a shallow clone, so it lacks the history that a receipt is checked against.`,
      "Complete it with: git fetch --unshallow --tags",
    );
  if ((await clone.known(roots)).size > 0) return clone;
  throw new Refusal(
    "conflict",
    `${folder} is another repository: it does not have the first commit of the receipt's history, ${short(roots[0] ?? "")}.`,
    "Give a clone of the project's own repository as --repo.",
  );
}

/** The commit of each of the clone's tags. */
export async function tagsOf(clone: Ancestry): Promise<Map<string, string>> {
  const refs = await clone.lines(["show-ref", "--tags", "--dereference"]).catch((error) => {
    if (error instanceof GitFailure && error.exitCode === 1) return [];
    throw error;
  });
  // The line of an annotated tag's commit follows that of its object, and takes its place.
  return new Map(refs.map((line) => [line.replace(/^\w+ refs\/tags\/|\^\{\}$/g, ""), line.slice(0, 40)]));
}

export async function requireCommits(clone: Ancestry, commits: string[]): Promise<void> {
  const known = await clone.known(commits);
  const missing = commits.find((commit) => !known.has(commit));
  if (!missing) return;
  throw new Refusal(
    "not_found",
    `Commit ${short(missing)} is missing from the clone.`,
    `${FETCH}\nIf it is still missing then, the repository's history was rewritten.`,
  );
}

export async function isPartial(clone: Ancestry): Promise<boolean> {
  const settings = await clone.lines(["config", "--list"]);
  return settings.some((line) => /^(remote\..*\.promisor=true|extensions\.partialclone=)/.test(line));
}
