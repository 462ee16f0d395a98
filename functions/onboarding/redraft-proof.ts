import type { Check } from "../../core/contracts/projects/check.ts";
import type { Manifest } from "../../core/contracts/projects/manifest.ts";
import type { Redraft } from "../../core/contracts/projects/redraft.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { rewrittenGates, weakenings } from "../../core/policy/gates/weakening.ts";
import type { Ran } from "../boxes/output.ts";
import type { ProjectServices } from "../services.ts";
import type { Reporter } from "../tasks/progress.ts";
import { type ProofHooks, prove } from "../tasks/prove.ts";
import { diffOf } from "./manifest-home.ts";

const PROBE_MS = 5 * 60_000;

/** Installing may rewrite lock files. */
const CHANGED_FILES =
  "git diff --name-only --ignore-submodules HEAD -- . ':!*lock*' ':!*go.sum' ':!*go.work.sum'";

/**
 * Makes every tracked file invalid in any language. git writes them, since it follows no symbolic link. If it cannot,
 * the gate has not been seen to fail, which counts as passing.
 */
const RUIN_FILES = String.raw`(export GIT_INDEX_FILE=.git/ruined; junk=$(echo ')(ruined' | git hash-object -w --stdin)
git ls-tree -r HEAD | sed -n "s/^\(100[0-7]*\) blob [0-9a-f]*/\1 $junk/p" | git update-index --index-info
git checkout-index -f -a) || exit 0`;

const passes = ({ ending }: Ran): boolean => ending.end === "exited" && ending.code === 0;
const preparationOf = ({ setup, after_checkout, env }: Manifest): string =>
  JSON.stringify([setup, after_checkout, env]);

/** What the text cannot show: a `setup` that rewrites the tests, and a gate that passes whatever the code is. */
async function probe(
  run: Parameters<NonNullable<ProofHooks["inspect"]>>[0],
  before: Manifest,
  after: Manifest,
): Promise<string[]> {
  const found: string[] = [];
  if (preparationOf(before) !== preparationOf(after)) {
    const listed = await run(CHANGED_FILES, PROBE_MS);
    if (!passes(listed)) found.push("It could not be told whether its setup changes the repository's files.");
    else if (listed.tail)
      found.push(`Its setup changes files of the repository: ${listed.tail.replaceAll("\n", ", ")}`);
  }
  for (const { name, command } of rewrittenGates(before, after).filter(({ floor }) => floor))
    if (passes(await run(`${RUIN_FILES}\n${command}`, PROBE_MS)))
      found.push(`The gate ${name} still passes when every file of the repository is ruined.`);
  return found;
}

/** Proves an agent's manifest in a fresh box, and looks for the ways in which it checks less than the draft did. */
export async function proveRedraft(
  services: ProjectServices,
  { manifest: draft, base, baseBranch }: Redraft,
  { text, box }: { text: string; box: string },
  progress: Reporter,
): Promise<NonNullable<Redraft["outcome"]>> {
  const [{ manifest: before }, loaded] = [loadManifest(draft), loadManifest(text)];
  const after = loaded.manifest;
  const checks: Check[] = [];
  // Nobody has read these commands yet, and setup's credentials are kept from agents.
  const withheld = preparationOf(before) === preparationOf(after) ? [] : services.project.setupCredentials;
  const project = withheld.length > 0 ? { ...services.project, setupCredentials: [] } : services.project;
  if (withheld.length > 0)
    checks.push({
      name: "credentials for setup",
      status: "warning",
      message: `Setup ran without ${withheld.join(", ")}, since an agent wrote it and nobody has read it yet.`,
      remedy: "If it needs them, read the proposal and try it in a box yourself.",
    });
  const found = weakenings(before, after);
  const hooks: ProofHooks = {
    async inspect(run) {
      if (checks.some(({ status }) => status === "failed")) return;
      progress.doing("Checking that the gates can still fail");
      found.push(...(await probe(run, before, after)));
    },
  };
  const at = { pin: { ...loaded, baseBranch }, base, draft: text };
  for await (const check of prove(services, { ...services, project }, at, box, progress, hooks))
    checks.push(check);
  return { diff: await diffOf(services.mirror, draft, text), checks, weakenings: found };
}
