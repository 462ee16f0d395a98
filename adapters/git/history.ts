import type { Commit } from "../../core/contracts/environments.ts";
import type { Mirror } from "./mirror.ts";
import { git } from "./run.ts";

const range = (tip: string, without: string | undefined): string[] => [
  "--no-merges",
  tip,
  ...(without ? [`^${without}`] : []),
];

async function listed({ dir }: Mirror, args: string[]): Promise<Commit[]> {
  const lines = await git(dir, ["rev-list", "--no-commit-header", "--format=%H %s", ...args, "--"]);
  return [...lines.matchAll(/^(\w{40}) ?([^\n]{0,300})/gm)].map(([, commit = "", subject = ""]) => ({
    commit,
    subject,
  }));
}

export const subjectOf = async (mirror: Mirror, commit: string): Promise<string> =>
  (await listed(mirror, ["--max-count=1", commit]))[0]?.subject ?? "";

/** The newest commits that `tip` has and `without` lacks. Merges are left out here and in the count. */
export const commitsBetween = (
  mirror: Mirror,
  without: string | undefined,
  tip: string,
  limit: number,
): Promise<Commit[]> => listed(mirror, [`--max-count=${limit}`, ...range(tip, without)]);

export const countBetween = async (
  { dir }: Mirror,
  without: string | undefined,
  tip: string,
): Promise<number> => Number(await git(dir, ["rev-list", "--count", ...range(tip, without), "--"]));
