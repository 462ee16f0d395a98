import pRetry, { type Options } from "p-retry";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import type { ManifestProposal, ManifestState } from "../../core/contracts/projects/onboarding.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { TaskInputs } from "../../core/contracts/work.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { sameText } from "../../core/formats/text.ts";
import { offerFor } from "../../core/policy/boxes/offer.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { Db } from "../../db/connect.ts";
import { readProject } from "../../db/projects/projects.ts";
import { defaultTip, missingBranch } from "../base/branch.ts";
import { knownSecrets, type WorkerServices } from "../services.ts";
import { committedAt, diffOf, inferAt, type ManifestHome, manifestHome } from "./manifest-home.ts";
import { manifestMessage } from "./manifest-message.ts";
import { findSlot, mergePullRequest, moved, openPullRequest } from "./pull-request.ts";

/** A forge takes a moment to notice a push, and says `unavailable` until it has. */
const patiently: Options = {
  retries: 4,
  minTimeout: 370,
  shouldRetry: ({ error }) =>
    error instanceof Refusal && error.code === "unavailable" && !error.hints.retryAt,
};

async function openProposal(ports: ProjectPorts, home: ManifestHome): Promise<ManifestState["proposal"]> {
  if (ports.forge.commitFile) return null;
  const { head, pull } = await findSlot(ports, home);
  return head && pull ? { ...pull, id: "", text: "", ...(await committedAt(ports.mirror, head)) } : null;
}

/** An edit replaces only the manifest that it started from. One that is there already is no conflict. */
async function refuseConflict(
  ports: ProjectPorts,
  home: ManifestHome,
  edit: ManifestProposal,
): Promise<void> {
  const { branch, committed } = home;
  const { manifest: text, replaces, replacesProposal } = edit;
  const conflict = (what: string): Refusal =>
    new Refusal(
      "conflict",
      `${what}, so nothing was changed.`,
      `Look at it first: beeverforge project init ${ports.project.name}`,
    );
  if (committed && sameText(committed.text, text)) return;
  if (committed && committed.id !== replaces)
    throw conflict(`${branch} has ${replaces ? "another manifest by now" : "a manifest already"}`);
  if (!committed && replaces) throw conflict(`The manifest has been removed from ${branch} meanwhile`);
  const open = replacesProposal === undefined ? null : await openProposal(ports, home);
  if (open && open.id !== replacesProposal && !sameText(open.text, text))
    throw conflict(`Pull request ${open.number} has another manifest by now`);
}

async function propose(db: Db, ports: ProjectPorts, proposal: ManifestProposal): Promise<void> {
  const { manifest: text, commit, person } = proposal;
  const { forge, mirror, project } = ports;
  const home = await manifestHome(ports);
  const { branch, tip, committed } = home;
  if (committed && sameText(committed.text, text)) return;
  await refuseConflict(ports, home, proposal);
  const { base_branch } = loadManifest(text).manifest;
  if (base_branch && !(await mirror.branches()).has(base_branch))
    throw missingBranch(base_branch, project.repo);
  const message = await manifestMessage(db, ports, home, person);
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

/** It looks before it acts, so a worker that died in it can run it again. */
export async function manifestTask(
  services: WorkerServices,
  { project, proposal }: TaskInputs["manifest"],
): Promise<ManifestState> {
  const ports = services.portsOf(await readProject(services.db, project), "impatient");
  if (proposal && redact(proposal.manifest, await knownSecrets(services)) !== proposal.manifest) {
    throw new Refusal(
      "invalid",
      "The manifest holds what looks like a secret, so it was not sent to the repository.",
      "Store it with beeverforge credential set, name it in --setup-credentials or --gate-credentials, and use the variable.",
    );
  }
  if (proposal && !proposal.preview) {
    // A forge that is silent would otherwise be waited for in each retry.
    await defaultTip(ports);
    await services.locks.hold(`manifest ${project}`, () =>
      pRetry(() => propose(services.db, ports, proposal), patiently),
    );
  }
  const home = await manifestHome(ports);
  if (proposal?.preview) await refuseConflict(ports, home, proposal);
  const draft = await inferAt(ports, home.base);
  return {
    branch: home.branch,
    committed: home.committed,
    hasPullRequests: !ports.forge.commitFile,
    proposal: await openProposal(ports, home),
    draft,
    offer: offerFor(ports.project, draft),
    ...(proposal?.preview && {
      diff: await diffOf(ports.mirror, home.committed?.text ?? "", proposal.manifest),
    }),
  };
}
