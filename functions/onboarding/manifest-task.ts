import { setTimeout as sleep } from "node:timers/promises";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { manifestPath } from "../../core/contracts/manifest.ts";
import type { ManifestState, Proposal } from "../../core/contracts/onboarding.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { TaskInputs } from "../../core/contracts/task.ts";
import { loadManifest } from "../../core/formats/manifest.ts";
import { sameText } from "../../core/formats/text.ts";
import { redact } from "../../core/policy/secrets.ts";
import { readProject } from "../../db/projects.ts";
import { missingBranch } from "../base-branch.ts";
import { knownSecrets } from "../effects/handler.ts";
import type { Services } from "../services.ts";
import { type Home, inferAt, manifestHome, textAt } from "./manifest-home.ts";
import { findSlot, mergePullRequest, moved, openPullRequest } from "./pull-request.ts";

/** A host takes a moment to notice a push, and says `unavailable` until it has. */
const RETRY_DELAYS_MS = [300, 700, 1500, 3000];

async function propose(
  ports: ProjectPorts,
  { manifest: text, replaces, commit, person }: Proposal,
): Promise<void> {
  const { forge, mirror, project } = ports;
  const home = await manifestHome(ports);
  const { branch, tip, committed } = home;
  if (committed && sameText(committed.text, text)) return;
  if (committed && committed.id !== replaces) {
    throw new Refusal(
      "conflict",
      `${branch} has ${replaces ? "another manifest by now" : "a manifest already"}, and it stays as it is.`,
      `Look at it first: reload the page, or run: beeverforge project init ${project.name}`,
    );
  }
  const { base_branch } = loadManifest(text).manifest;
  if (base_branch && !(await mirror.branches()).has(base_branch))
    throw missingBranch(base_branch, project.repo);
  const message = `${committed ? "Change" : "Add"} the BeeverForge manifest\n\nAsked for by ${person}.`;
  if (!forge.commitFile) {
    const pull = await openPullRequest(ports, home, { text, message });
    if (commit) await mergePullRequest(ports, home, pull, message);
    return;
  }
  if (!commit) {
    throw new Refusal(
      "invalid",
      `${project.name} has no forge to open a pull request on, so nothing was done.`,
      `To commit the manifest to ${branch}, confirm it with --commit, or with commit: true.`,
    );
  }
  if (!(await forge.commitFile(branch, tip, { path: manifestPath, text, message }))) throw moved(branch);
}

async function patiently(work: () => Promise<void>): Promise<void> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "unavailable" || error.hints.retryAt) throw error;
      await sleep(delay);
    }
  }
  return work();
}

async function openProposal(ports: ProjectPorts, home: Home): Promise<ManifestState["proposal"]> {
  if (ports.forge.commitFile) return null;
  const { head, pull } = await findSlot(ports, home);
  return head && pull ? { ...pull, text: await textAt(ports.mirror, head, manifestPath) } : null;
}

/** It looks before it acts, so a worker that died in it can run it again. */
export async function manifestTask(
  services: Services,
  { project, proposal }: TaskInputs["manifest"],
): Promise<ManifestState> {
  const ports = services.portsOf(await readProject(services.db, project));
  if (proposal) {
    if (redact(proposal.manifest, await knownSecrets(services)) !== proposal.manifest) {
      throw new Refusal(
        "invalid",
        "The manifest holds what looks like a secret, so it was not sent to the repository.",
        "Store it with beeverforge credential set, name it in --setup-credentials or --gate-credentials, and use the variable.",
      );
    }
    await services.locks.hold(`manifest ${project}`, () => patiently(() => propose(ports, proposal)));
  }
  const home = await manifestHome(ports);
  return {
    branch: home.branch,
    committed: home.committed,
    hasPullRequests: !ports.forge.commitFile,
    proposal: await openProposal(ports, home),
    draft: await inferAt(ports, home.base),
  };
}
