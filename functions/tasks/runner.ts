import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { TaskOutcome } from "../../core/contracts/task.ts";
import { finishTask, type OpenTask, openTasks } from "../../db/work/tasks.ts";
import type { Engine } from "../engine/port.ts";
import { manifestTask } from "../onboarding/manifest-task.ts";
import { rollBack } from "../production/rollback.ts";
import { reap } from "../reaper.ts";
import type { Services } from "../services.ts";
import { checkProject } from "./check-project.ts";
import { doctor } from "./doctor.ts";
import { survey } from "./survey.ts";

async function outcomeOf(services: Services, engine: Engine, task: OpenTask): Promise<TaskOutcome> {
  try {
    switch (task.kind) {
      case "doctor":
        return { checks: await doctor(services, engine, task.id, task.input) };
      case "check_project":
        return { checks: await checkProject(services, task.input.project) };
      case "survey":
        return { survey: await survey(services, task.input.project) };
      case "rollback":
        return { rollback: await rollBack(services, task.input) };
      case "reap":
        await reap(services);
        return { reaped: true };
      case "manifest":
        return { manifest: await manifestTask(services, task.input) };
    }
  } catch (error) {
    if (error instanceof Refusal)
      return { refusal: { code: error.code, message: error.message, remedy: error.remedy } };
    services.warn(`Task ${task.kind}`, error);
    return { refusal: { code: "unavailable", message: explain(error), remedy: "See the worker's log." } };
  }
}

/** Starts every open task that nobody is running, and does not wait for them. */
export async function startTasks(services: Services, engine: Engine): Promise<void> {
  const { db, locks } = services;
  for (const { id } of await openTasks(db)) {
    locks
      .tryHold(`task ${id}`, async () => {
        for (const task of await openTasks(db, id))
          await finishTask(db, id, await outcomeOf(services, engine, task));
      })
      .catch((error) => services.warn(`Task ${id}`, error));
  }
}
