import { createHash } from "node:crypto";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import type { LoggedCommit } from "../../core/receipts/authorship.ts";
import { type GitOptions, git, gitBytes } from "./run.ts";

/** What receipts ask of a repository. The worker asks its mirror and `verify` a person's clone, so nothing here writes. */
export class Ancestry {
  constructor(
    readonly dir: string,
    readonly options: GitOptions = {},
  ) {}

  async lines(args: string[], input: string[] = []): Promise<string[]> {
    const text = await git(this.dir, args, { ...this.options, input: input.map((it) => `${it}\n`).join("") });
    return text.split("\n").filter(Boolean);
  }

  /** Those of these commits that are there. */
  async known(commits: string[]): Promise<Set<string>> {
    const found = await this.lines(["cat-file", "--batch-check=%(objecttype) %(objectname)"], commits);
    return new Set(found.flatMap((line) => (line.startsWith("commit ") ? line.slice(7) : [])));
  }

  async describe(commit: string): Promise<{ tree: string; parents: string[] }> {
    const [tree = "", ...parents] = await this.lines(["rev-parse", `${commit}^{tree}`, `${commit}^@`]);
    return { tree, parents };
  }

  /** The commits without a parent in a commit's history. */
  roots(commit: string): Promise<string[]> {
    return this.lines(["rev-list", "--max-parents=0", commit, "--"]);
  }

  /** The commits that `tip` has and `without` lacks, merges too, newest first. */
  between(without: string | undefined, tip: string): Promise<string[]> {
    return this.lines(["rev-list", "--topo-order", tip, ...(without ? [`^${without}`] : []), "--"]);
  }

  /** Like `between`, for several tips, and with what tells whose each commit is. */
  async log(without: string[], tips: string[]): Promise<LoggedCommit[]> {
    if (tips.length === 0) return [];
    const format = ["--no-commit-header", "--format=%x00%H %P%n%an %ae %at%n%B"];
    const args = ["rev-list", "--topo-order", ...format, ...tips, ...without.map((it) => `^${it}`), "--"];
    const [, ...entries] = (await git(this.dir, args, this.options)).split("\0");
    return entries.map((entry) => {
      const end = entry.indexOf("\n");
      const [id = "", ...parents] = entry.slice(0, end).trim().split(" ");
      return { id, parents, mark: entry.slice(end).trim() };
    });
  }

  /** The SHA-256 of the manifest's bytes. Null if the commit has none. */
  async manifestHash(commit: string): Promise<string | null> {
    const args = ["cat-file", "--batch-check", "--follow-symlinks"];
    const [object = "", type] = (await this.lines(args, [`${commit}:${manifestPath}`]))[0]?.split(" ") ?? [];
    if (type !== "blob") return null;
    const bytes = await gitBytes(this.dir, ["cat-file", "blob", object], this.options);
    return createHash("sha256").update(bytes).digest("hex");
  }
}
