import { createHash } from "node:crypto";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Pin } from "../../core/contracts/jobs/effect.ts";
import { imageFiles } from "../../core/policy/boxes/image-files.ts";
import { gatesFor } from "../../core/policy/gates/floor.ts";
import { setupFiles } from "../../core/policy/gates/setup-files.ts";
import { recordLearnedHosts } from "../../db/boxes/learned-hosts.ts";
import { isProved, recordProof } from "../../db/boxes/proofs.ts";
import type { Db } from "../../db/connect.ts";
import { imageText } from "./image-text.ts";
import { boxSpec } from "./spec.ts";

/** The key of a box that has yet to be proved. It changes with the prepared base, the box's settings and the gates. */
export async function unprovenKey(
  db: Db,
  { project, mirror }: ProjectPorts,
  { manifest }: Pin,
  base: string,
): Promise<string | undefined> {
  const spec = boxSpec({ ...project, hosts: [] }, manifest, { id: "", base: "", commit: "" });
  const settings = JSON.stringify([
    // A proof from a shell that overlooked failures proves nothing.
    "strict shell",
    project.box,
    project.setupCredentials,
    project.gateCredentials,
    spec,
    gatesFor(manifest, Object.keys(manifest.components)),
  ]);
  const ofImage = await imageFiles(project.dockerfile, (path) => imageText(mirror, base, path));
  // Any file that the spec names counts, such as a Dockerfile.
  const files = setupFiles([...manifest.setup, ...ofImage, JSON.stringify(spec)], await mirror.tree(base));
  const key = createHash("sha256").update(settings).update(JSON.stringify(files)).digest("hex");
  return (await isProved(db, project.name, key)) ? undefined : key;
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
