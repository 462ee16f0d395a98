import { createHash } from "node:crypto";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import type { Pin } from "../../core/contracts/jobs/effect.ts";
import type { Manifest } from "../../core/contracts/projects/manifest.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { imageFiles } from "../../core/policy/boxes/image-files.ts";
import { gatesFor } from "../../core/policy/gates/floor.ts";
import { setupFiles } from "../../core/policy/gates/setup-files.ts";
import { recordLearnedHosts } from "../../db/boxes/learned-hosts.ts";
import { isProved, recordProof } from "../../db/boxes/proofs.ts";
import type { Db } from "../../db/connect.ts";
import { imageText } from "./image-text.ts";
import { boxSpec } from "./spec.ts";

const bareSpec = (project: Project, manifest: Manifest): BoxSpec =>
  boxSpec({ ...project, hosts: [] }, manifest, { id: "", base: "", commit: "" });

/** All of a project's and a manifest's settings that decide what a gate finds. */
export const gateSettings = (project: Project, manifest: Manifest): unknown[] => [
  // A proof from a shell that overlooked failures proves nothing.
  "strict shell",
  project.box,
  project.setupCredentials,
  project.gateCredentials,
  bareSpec(project, manifest),
  gatesFor(manifest, Object.keys(manifest.components)),
];

/** Changes with the prepared base, the box's settings and the gates. */
export async function boxKey(
  { project, mirror }: ProjectPorts,
  manifest: Manifest,
  base: string,
): Promise<string> {
  const ofImage = await imageFiles(project.dockerfile, (path) => imageText(mirror, base, path));
  // Any file that the spec names counts, such as a Dockerfile.
  const named = [...manifest.setup, ...ofImage, JSON.stringify(bareSpec(project, manifest))];
  return createHash("sha256")
    .update(JSON.stringify(gateSettings(project, manifest)))
    .update(JSON.stringify(setupFiles(named, await mirror.tree(base))))
    .digest("hex");
}

/** The key of a box that has yet to be proved. */
export async function unprovenKey(
  db: Db,
  ports: ProjectPorts,
  { manifest }: Pin,
  base: string,
): Promise<string | undefined> {
  const key = await boxKey(ports, manifest, base);
  return (await isProved(db, ports.project.name, key)) ? undefined : key;
}

/** The box has passed on the untouched base, so what it reached is what the project needs. */
export async function completeProof(
  { db, project }: ProjectPorts & { db: Db },
  key: string,
  reached: string[] | undefined,
): Promise<void> {
  if (reached) await recordLearnedHosts(db, project.name, reached);
  await recordProof(db, project.name, key);
}
