import { setUpFiles } from "../../adapters/git/set-up-files.ts";
import type { EffectOf } from "../../core/contracts/jobs/effect.ts";
import { rulesCommit } from "../../core/contracts/jobs/job.ts";
import { limits } from "../../core/contracts/limits.ts";
import { readReport } from "../../core/formats/report.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { spentMessage } from "../../core/policy/spending/budget.ts";
import { saveArtifact } from "../../db/jobs/artifacts.ts";
import { showProgress } from "../../db/jobs/jobs.ts";
import { readPass } from "../../db/passes/passes.ts";
import { attachmentFiles } from "../../db/thread/attachments.ts";
import { markDelivered } from "../../db/thread/entries.ts";
import { boxSpec } from "../boxes/spec.ts";
import { askForStandby } from "../boxes/standby.ts";
import { digest } from "../digest.ts";
import { fetchAttachments } from "../issues/attachments.ts";
import { withoutSecrets } from "../passes/attachments.ts";
import { followPass } from "../passes/follow.ts";
import { hasBox, launchPass } from "../passes/launch.ts";
import type { Order, Pass } from "../passes/pass.ts";
import { picturesForReview } from "../pictures/for-review.ts";
import { promptFor } from "../prompts/prompt.ts";
import { jobRoleOf } from "../prompts/roles.ts";
import { knownSecrets } from "../services.ts";
import { followCommand } from "./commands.ts";
import { withWork } from "./commit-work.ts";
import { restoreWork } from "./commits.ts";
import type { EffectContext, Handler } from "./handler.ts";

function changesOf(context: EffectContext, effect: EffectOf<"pass">): Pass["changes"] {
  const { db, box, job, open } = context;
  let hasSaved = false;
  return {
    async checkpoint() {
      const work = await box.collect(effect.box);
      // An empty one replaces the checkpoint of work that the agent has since undone.
      if (work || hasSaved)
        await saveArtifact(db, job.id, `checkpoint:${open.key}`, work ?? new Uint8Array());
      hasSaved = work !== null;
    },
    async commit(result, answer = "") {
      const secrets = await knownSecrets(context);
      const { title } = readReport(answer, (text) => redact(text, secrets));
      return withWork(context, effect, result, title);
    },
  };
}

async function orderOf(context: EffectContext, effect: EffectOf<"pass">): Promise<Order> {
  const { box, task, commit } = effect;
  const { db, mirror, job, project, agents } = context;
  await restoreWork(context, commit, rulesCommit(job));
  await fetchAttachments(context);
  const secrets = await knownSecrets(context);
  const attached = (await attachmentFiles(db, job.project, job.card)).map((file) =>
    withoutSecrets(file, secrets),
  );
  const pictures = task.role === "review" ? await picturesForReview(context, attached) : null;
  return {
    ...(await promptFor(context, effect, secrets, pictures?.sections)),
    answerSchema: jobRoleOf(task).answerSchema,
    attachments: [...attached, ...(pictures?.images ?? [])],
    setUp: await setUpFiles(mirror, rulesCommit(job), agents[task.role].harness.setUpFolders ?? []),
    spec: {
      ...boxSpec(project, job.pin.manifest, {
        id: box,
        baseBranch: job.baseBranch,
        // A conflict is resolved on the base that it brings in, with that base's submodules.
        base: task.role === "conflict" ? task.conflict.base : job.base,
        commit,
      }),
      // Every role's, so that an image in which the reviewer cannot run is refused before any work is paid for.
      tools: Object.values(agents).flatMap(({ harness }) => harness.tools),
      tolerateSetupFailure: commit !== job.base || job.gates.despite.redBase === true,
    },
    timeoutMs: limits.passMs,
    silenceMs: limits.silenceMs,
  };
}

function passOf(context: EffectContext, effect: EffectOf<"pass">): Pass {
  const { db, job, open, agents, project } = context;
  const { task, commit, box } = effect;
  const { writes, read } = jobRoleOf(task);
  // What a reader has seen of one commit says nothing of another, while a writer goes on from its own work.
  const about = task.role === "conflict" ? task.conflict.parents : task;
  const taskDigest = digest([about, agents[task.role].settings, project.box, !writes && commit]);
  return {
    ...effect,
    ...open,
    owner: job,
    role: task.role,
    reusesBox: effect.after !== undefined,
    taskDigest,
    interlude: task.role === "conflict",
    order: () => orderOf(context, effect),
    read: (watch, reading) => followCommand(context, box, watch, reading),
    overspent: (usage) => spentMessage(job, usage),
    interpret: (answer, result, secrets) => read(answer, { job, result, secrets }),
    keepPrompt: async (prompt) =>
      saveArtifact(
        db,
        job.id,
        `prompt:${open.key}`,
        Buffer.from(redact(prompt, await knownSecrets(context))),
      ),
    showProgress: (text) => showProgress(db, job, text),
    ...(writes && { changes: changesOf(context, effect) }),
  };
}

export const pass: Handler<"pass"> = {
  async run(context, effect) {
    const result = await launchPass(context, passOf(context, effect));
    const lacksKey = result !== "launched" && result.end === "unauthorized";
    return lacksKey ? { ...result, reason: `${result.reason}\nThen resume.` } : result;
  },

  async follow(context, effect, watch) {
    const { db, job, open } = context;
    const asked = jobRoleOf(effect.task).writes && askForStandby(context, effect.box);
    const heard = (await readPass(db, job.id, open.key))?.plan.heard;
    if (heard) await markDelivered(db, job, heard, effect.task.role);
    const { answer: _, ...result } = await followPass(context, passOf(context, effect), watch).finally(
      () => asked,
    );
    return result;
  },

  /** A pass that may be running is followed, which stops it and keeps its work. */
  async readBack(context, { box, after }) {
    const { db, job, open } = context;
    const mayRun = after === undefined || (await readPass(db, job.id, open.key));
    return mayRun && (await hasBox(context, box)) ? "launched" : null;
  },
};
