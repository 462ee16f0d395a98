import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Pin } from "../../core/contracts/jobs/effect.ts";
import { limits } from "../../core/contracts/limits.ts";
import { type LoadedManifest, manifestPath } from "../../core/contracts/projects/manifest.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { tagPrefixAmong } from "../../core/policy/releases/tag-prefix.ts";

export async function fetchRepository({ mirror, forge }: ProjectPorts): Promise<void> {
  await mirror.fetch(await forge.remote());
}

/** Null if the commit has none. A broken one is an `invalid` or `too_large` refusal. */
export async function manifestAt({ mirror }: ProjectPorts, commit: string): Promise<LoadedManifest | null> {
  const file = await mirror.readFile(commit, manifestPath, limits.manifestBytes);
  if (file !== "too_large") return file && loadManifest(file);
  throw new Refusal(
    "too_large",
    `${manifestPath} is over the limit of ${limits.manifestBytes / 1024} KB.`,
    "Shorten it.",
  );
}

export const isManifestProblem = (error: unknown): error is Refusal =>
  error instanceof Refusal && (error.code === "invalid" || error.code === "too_large");

export function missingBranch(branch: string, repo: string): Refusal {
  return new Refusal(
    "invalid",
    `${repo} has no branch ${branch}.`,
    `Create it, or correct base_branch in ${manifestPath}.`,
  );
}

/** Fetches, and gives the default branch. */
export async function defaultTip(
  ports: ProjectPorts,
): Promise<{ branch: string; tip: string; branches: Map<string, string> }> {
  const { mirror, forge, project } = ports;
  await fetchRepository(ports);
  const [branches, branch] = await Promise.all([mirror.branches(), forge.defaultBranch()]);
  const tip = branch && branches.get(branch);
  if (branch && tip) return { branch, tip, branches };
  throw new Refusal(
    "not_found",
    `${project.repo} is empty: it has no commit to start from.`,
    "Make a first commit there.",
  );
}

async function withTagPrefix(
  { mirror }: ProjectPorts,
  { followsTags, ...loaded }: LoadedManifest,
): Promise<LoadedManifest> {
  if (!followsTags) return loaded;
  const { prefix, warnings } = tagPrefixAmong((await mirror.tags()).map(({ tag }) => tag));
  const manifest = { ...loaded.manifest, prod_tag_prefix: prefix };
  return { ...loaded, manifest, warnings: [...loaded.warnings, ...warnings] };
}

/**
 * The base branch's fresh tip and its rules. A `draft` takes the place of the repository's manifest, and `choose` may
 * name a branch in place of the project's.
 */
export async function readBase(
  ports: ProjectPorts,
  draft?: LoadedManifest,
  choose?: (branches: string[]) => Promise<string | null>,
): Promise<{ pin: Pin; base: string }> {
  const { branch: defaultBranch, tip, branches } = await defaultTip(ports);
  const onDefault = draft ?? (await manifestAt(ports, tip)) ?? loadManifest("");
  const projects = onDefault.manifest.base_branch ?? defaultBranch;
  const baseBranch = (await choose?.([...branches.keys()])) ?? projects;
  const base = branches.get(baseBranch);
  if (!base) throw missingBranch(baseBranch, ports.project.repo);
  const onBase = draft || baseBranch === defaultBranch ? null : await manifestAt(ports, base);
  const side = baseBranch !== projects && { onSideBranch: true as const };
  return { pin: { ...(await withTagPrefix(ports, onBase ?? onDefault)), baseBranch, ...side }, base };
}
