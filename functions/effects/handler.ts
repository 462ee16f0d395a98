import type { EffectKind, EffectOf, ResultOf } from "../../core/contracts/jobs/effect.ts";
import type { Job, OpenEffect, PinnedJob } from "../../core/contracts/jobs/job.ts";
import type { Watch } from "../boxes/command.ts";
import type { ProjectServices } from "../services.ts";

export interface EffectContext<J extends Job = PinnedJob> extends ProjectServices {
  job: J;
  open: OpenEffect;
}

/** Every method may run again for the same effect, after a crash at any point. So each looks before it acts. */
export interface Handler<K extends EffectKind, J extends Job = PinnedJob> {
  /** `launched` leaves the result to `follow`. */
  run(context: EffectContext<J>, effect: EffectOf<K>): Promise<ResultOf<K> | "launched">;
  /** Null if the job ended first and there is nothing to record. */
  follow?(context: EffectContext<J>, effect: EffectOf<K>, watch: Watch): Promise<ResultOf<K> | null>;
  /** In place of `run` once the effect is to be cut short: the result if the effect has already acted, else null. */
  readBack?(context: EffectContext<J>, effect: EffectOf<K>): Promise<ResultOf<K> | "launched" | null>;
}
