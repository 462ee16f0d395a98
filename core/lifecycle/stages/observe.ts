import { short } from "../../contracts/card.ts";
import type { EffectOf } from "../../contracts/jobs/effect.ts";
import type { PinnedJob } from "../../contracts/jobs/job.ts";
import { chainOf } from "../../policy/releases/chain.ts";
import { type Stage, stuck } from "../stage.ts";

type Observation = EffectOf<"observe">;

const nameOf = ({ target }: Pick<Observation, "target">): string =>
  "workflow" in target ? `workflow ${target.workflow}` : target.environment;

export function observation(job: PinnedJob, target: Observation["target"], commit = job.head): Observation {
  const { environments, post_merge_deploy } = job.pin.manifest;
  const declared = "workflow" in target ? post_merge_deploy : environments[target.environment];
  const timeoutMs = Math.ceil((declared?.timeout_minutes ?? 0) * 60_000);
  return {
    kind: "observe",
    name: `observe: ${nameOf({ target })}`,
    target,
    commit,
    timeoutMs,
    exactSince: null,
  };
}

/** The stages before production. */
export const observe: Stage = {
  decide(job) {
    const done = { end: "done", message: `Merged into ${job.baseBranch} as ${short(job.head)}.` } as const;
    if (job.onSideBranch) return done;
    const { manifest } = job.pin;
    const chain = chainOf(manifest);
    const targets: Observation["target"][] = [
      ...(manifest.post_merge_deploy ? [{ workflow: manifest.post_merge_deploy.workflow }] : []),
      ...chain.before.map((environment) => ({ environment, production: false })),
    ];
    const target = targets.find(
      (target) => !job.promotion.reached.some(({ name }) => name === nameOf({ target })),
    );
    if (target) return { do: observation(job, target) };
    return chain.production === null ? done : { go: "on" };
  },
  results: {
    observe(job, result, effect) {
      if (result.end === "reached") {
        job.promotion.reached.push({ name: nameOf(effect), confirmed: result.confirmed });
        return;
      }
      return stuck(
        "deploy",
        `${short(job.head)} is merged, but ${nameOf(effect)} was not reached: ${result.reason}\nResume to watch it again, or skip to end without a release.`,
      );
    },
  },
};
