import type { WorkKind } from "../core/contracts/work.ts";
import { removeOldFiles } from "../db/jobs/kept-files.ts";
import { removeOldLogs } from "../db/jobs/logs.ts";
import { forgetKept } from "../db/projects/kept-secrets.ts";
import { readProject } from "../db/projects/projects.ts";
import { forgetWork } from "../db/work/queue.ts";
import { fileScheduledCard, readSchedules } from "../functions/base/schedules.ts";
import { lookAtBase, lookAtBaseIfAsked } from "../functions/base/watch.ts";
import { reap } from "../functions/boxes/reaper.ts";
import { failEffect, followEffect } from "../functions/effects/follow.ts";
import type { Engine } from "../functions/engine/port.ts";
import { askChannels, notifyOfEnd } from "../functions/notices/announcer.ts";
import { manifestTask } from "../functions/onboarding/manifest-task.ts";
import { failRedraft, redraft } from "../functions/onboarding/redraft.ts";
import { answerExchange, failExchange } from "../functions/passes/exchange.ts";
import { liftLimits } from "../functions/passes/limits.ts";
import { failPreview, keepRunning } from "../functions/previews/keep-running.ts";
import { publishRelease } from "../functions/production/publishing.ts";
import { rollBack } from "../functions/production/rollback.ts";
import { lookAtProduction, productionRetryMs, watchProductionHealth } from "../functions/production/watch.ts";
import { poll } from "../functions/providers/poller.ts";
import { issueReceipt, issueUnasked } from "../functions/receipts/issue.ts";
import type { WorkerServices } from "../functions/services.ts";
import { forProject } from "../functions/services.ts";
import { checkProject } from "../functions/tasks/check-project.ts";
import { doctor } from "../functions/tasks/doctor.ts";
import { survey } from "../functions/tasks/survey.ts";
import { doubling, type Handling, type Handlings } from "../functions/work/kind.ts";
import { task } from "../functions/work/tasks.ts";
import { adviserOf } from "../roles/adviser.ts";
import { announceDeliveries } from "../roles/product/progress.ts";
import { reportLesson } from "../roles/tech-lead/lessons.ts";
import { attend } from "../roles/tech-lead/rules.ts";

const MINUTE = 60_000;
/** A restarting sandbox is back within these tries, and is not worth troubling anybody. */
const patiently = { backOffMs: () => 1000, tries: 30 };

const again = (ms: number): { againAt: number } => ({ againAt: Date.now() + ms });

/** How the worker does each kind of work. The two that are left, `message` and `summary`, are the panel's. */
export function workTable(
  services: WorkerServices,
  engine: () => Engine,
): Handlings<Exclude<WorkKind, "message" | "summary">> {
  const { db, publicUrl, pollMs, keepLogsDays, keepArtifactsDays } = services;
  const adviser = adviserOf(db);
  const backOffMs = doubling(MINUTE);
  /** Their passes take no slot, so the limit is what keeps them from crowding a machine. */
  const exchange = (
    title: string,
    limit: number,
  ): Handling<"diagnosis" | "question" | "lesson" | "wish"> => ({
    title,
    limit,
    run: (work) => answerExchange(services, adviser, work),
    backOffMs: patiently.backOffMs,
    giveUp: { tries: patiently.tries, with: (work, error) => failExchange(services, adviser, work, error) },
  });

  return {
    doctor: task(services, (input, id) => doctor(services, engine(), id, input), "Doctor"),
    check_project: task(
      services,
      async ({ project }) => ({ checks: await checkProject(services, project) }),
      "Check a project",
    ),
    manifest: task(
      services,
      async (input) => ({ manifest: await manifestTask(services, input) }),
      "Read or propose a manifest",
    ),
    rollback: task(
      services,
      async (input) => ({ rollback: await rollBack(services, input) }),
      "Roll production back",
    ),
    survey: task(services, async ({ project }) => ({
      survey: await survey(await forProject(services, project)),
    })),
    read_schedules: task(services, async ({ project }) => {
      await readSchedules({ ...services, ...services.portsOf(await readProject(db, project), "impatient") });
      return { read: true };
    }),
    receipt: task(services, (input) => issueReceipt(services, input).then(() => ({ issued: true }))),
    reap: task(services, () => reap(services).then(() => ({ reaped: true }))),

    diagnosis: exchange("Tech-lead's diagnosis", 1),
    question: exchange("Tech-lead's answer", 2),
    lesson: {
      ...exchange("Tech-lead's lesson", 1),
      run: async (work) => ({
        ...(await answerExchange(services, adviser, work)),
        againAt: await reportLesson(db, publicUrl, work.input.exchange),
      }),
    },
    wish: exchange("Product role's answer", 2),
    redraft: {
      title: "Redraft a manifest",
      limit: 1,
      run: (work) => redraft(services, work),
      outlastsShutdown: true,
      backOffMs: patiently.backOffMs,
      giveUp: { tries: patiently.tries, with: (work, error) => failRedraft(services, work, error) },
    },

    preview: {
      title: "Preview",
      run: (work) => keepRunning(services, work),
      backOffMs: patiently.backOffMs,
      giveUp: { tries: patiently.tries, with: (work, error) => failPreview(services, work, error) },
    },

    follow: {
      run: (work) => followEffect(services, work),
      backOffMs: patiently.backOffMs,
      giveUp: { tries: patiently.tries, with: (work, error) => failEffect(services, work, error) },
    },
    ask: { run: ({ key }) => askChannels(services, key), backOffMs, limit: 4 },
    notify: { run: ({ key }) => notifyOfEnd(services, key), backOffMs, limit: 1 },
    attend: {
      run: ({ key }) => attend(db, key).then((at) => (at ? { againAt: at } : undefined)),
      backOffMs,
      limit: 1,
    },
    issue_receipt: {
      run: ({ input }) => issueUnasked(services, input),
      backOffMs: doubling(60 * MINUTE),
      limit: 1,
      outlastsShutdown: true,
    },
    limits: { run: () => liftLimits(services), backOffMs },
    event: {
      run: ({ id, input }) =>
        engine()
          .forward({ id, ...input })
          .then(() => undefined),
      backOffMs,
      limit: 1,
    },

    schedule: { title: "Schedule", run: (work) => fileScheduledCard(services, work), backOffMs },

    poll: { run: (work) => lookAtBaseIfAsked(services, work).then(() => poll(services, work)), backOffMs },
    base: { run: (work) => lookAtBase(services, work), backOffMs, outlastsShutdown: true },
    production: {
      run: (work) => lookAtProduction(services, work),
      backOffMs: () => productionRetryMs(services),
    },
    health: { run: (work) => watchProductionHealth(services, work), backOffMs: () => pollMs },
    forge_release: {
      run: (work) => publishRelease(services, work),
      backOffMs: doubling(5 * MINUTE),
      limit: 1,
    },
    wishes: {
      run: async ({ key }) => ((await announceDeliveries(db, publicUrl, key)) ? again(MINUTE) : undefined),
      backOffMs,
    },

    forget: {
      run: () => Promise.all([forgetKept(db), forgetWork(db)]).then(() => again(MINUTE / 2)),
      backOffMs,
    },
    old_files: { run: () => removeOldFiles(db, keepArtifactsDays).then(() => again(60 * MINUTE)), backOffMs },
    old_logs: {
      run: async () =>
        keepLogsDays ? removeOldLogs(db, keepLogsDays).then(() => again(60 * MINUTE)) : undefined,
      backOffMs,
    },
  };
}
