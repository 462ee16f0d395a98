import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { EffectKind, EffectOf, ResultOf } from "../../core/contracts/jobs/effect.ts";
import type { Job, OpenEffect, PinnedJob } from "../../core/contracts/jobs/job.ts";
import { addressSecrets } from "../../core/formats/address-secrets.ts";
import { listProjects } from "../../db/projects/projects.ts";
import type { Services } from "../services.ts";

export interface Context<J extends Job = PinnedJob> extends Services, ProjectPorts {
  job: J;
  open: OpenEffect;
}

export interface Watch {
  /** The worker is shutting down. Whatever is followed goes on, and the next worker finds it. */
  closing: AbortSignal;
  /** The job is ending, so whatever is followed has to end too. */
  ending: AbortSignal;
}

/** Every method may run again for the same effect, after a crash at any point. So each looks before it acts. */
export interface Handler<K extends EffectKind, J extends Job = PinnedJob> {
  /** `launched` leaves the result to `follow`. */
  run(context: Context<J>, effect: EffectOf<K>): Promise<ResultOf<K> | "launched">;
  /** Null if the job ended first and there is nothing to record. */
  follow?(context: Context<J>, effect: EffectOf<K>, watch: Watch): Promise<ResultOf<K> | null>;
  /** In place of `run` once the job is ending: the result if the effect has already acted, else null. */
  readBack?(context: Context<J>, effect: EffectOf<K>): Promise<ResultOf<K> | "launched" | null>;
}

/** The values to keep out of everything that is stored or shown. For a job, they include all that its boxes have had. */
export const knownSecrets = async ({
  db,
  vault,
  job,
}: Services & { job?: Pick<Job, "id"> }): Promise<string[]> => [
  ...(await vault.secrets(job?.id)),
  ...addressSecrets(await listProjects(db)),
];
