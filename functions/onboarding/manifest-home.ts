import type { Mirror } from "../../adapters/git/mirror.ts";
import { git } from "../../adapters/git/run.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import type { Draft, ManifestState } from "../../core/contracts/projects/onboarding.ts";
import { decodeText } from "../../core/formats/decoding.ts";
import { plainText } from "../../core/formats/text.ts";
import { MOST_FILE_BYTES, readAndInfer } from "../../core/inference/infer.ts";
import { draftFor } from "../../core/policy/boxes/offer.ts";
import { defaultTip, isManifestProblem, manifestAt } from "../base/branch.ts";

/** Where a project's manifest is read from, or would be. */
export interface ManifestHome {
  branch: string;
  tip: string;
  committed: ManifestState["committed"];
  /** The tip of the branch that jobs start from. */
  base: string;
}

/** Empty for a file that is missing, huge or binary. */
export async function textAt(mirror: Mirror, commit: string, path: string): Promise<string> {
  const file = await mirror.readFile(commit, path, MOST_FILE_BYTES);
  try {
    return file instanceof Uint8Array ? decodeText(file) : "";
  } catch {
    return "";
  }
}

export async function committedAt(mirror: Mirror, commit: string): Promise<ManifestHome["committed"]> {
  const [, id] = / (\w+)\t/.exec(await git(mirror.dir, ["ls-tree", commit, "--", manifestPath])) ?? [];
  return id ? { id, text: await textAt(mirror, commit, manifestPath) } : null;
}

/** Unlike `readBase`, it takes a broken manifest, since that is one to replace. */
export async function manifestHome(ports: ProjectPorts): Promise<ManifestHome> {
  const { mirror } = ports;
  const { branch, tip, branches } = await defaultTip(ports);
  const loaded = await manifestAt(ports, tip).catch((error) =>
    isManifestProblem(error) ? null : Promise.reject(error),
  );
  const baseBranch = loaded?.manifest.base_branch ?? branch;
  const base = branches.get(baseBranch) ?? tip;
  const onBase = branches.has(baseBranch) ? await committedAt(mirror, base) : null;
  return onBase
    ? { branch: baseBranch, tip: base, committed: onBase, base }
    : { branch, tip, committed: await committedAt(mirror, tip), base };
}

/** The text of the manifest that holds for this tip of the base branch, which may be the default branch's. */
export async function manifestTextAt(ports: ProjectPorts, base: string): Promise<string | null> {
  const committed = (await committedAt(ports.mirror, base)) ?? (await manifestHome(ports)).committed;
  return committed?.text ?? null;
}

/** The hunks of a unified diff from one manifest to another. */
export async function diffOf({ dir }: Mirror, before: string, after: string): Promise<string> {
  const blob = (input: string): Promise<string> => git(dir, ["hash-object", "-w", "--stdin"], { input });
  const blobs = await Promise.all([plainText(before), after].map(blob));
  return (await git(dir, ["diff", "--no-color", "--text", ...blobs])).replace(/^.*?(?=^@@)/ms, "");
}

export async function inferAt({ mirror, project }: ProjectPorts, commit: string): Promise<Draft> {
  const paths = await mirror.listFiles(commit);
  return draftFor(project, (tools) => readAndInfer(paths, (path) => textAt(mirror, commit, path), tools));
}
