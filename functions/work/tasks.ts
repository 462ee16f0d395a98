import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { TaskInputs, TaskKind, TaskOutcome, TaskResults } from "../../core/contracts/work.ts";
import type { WorkerServices } from "../services.ts";
import type { Handling, WorkOutcome } from "./kind.ts";

type Handle<K extends TaskKind> = (input: TaskInputs[K], id: number) => Promise<TaskResults[K]>;

function problemIn(outcome: TaskOutcome): string | null {
  if ("refusal" in outcome) return "It was refused.";
  if ("checks" in outcome && outcome.checks.some(({ status }) => status === "failed"))
    return "A check failed.";
  return "rollback" in outcome && "problem" in outcome.rollback ? "Nothing was tagged." : null;
}

/** Somebody is waiting for a task, so an error is their answer and is not tried again. */
export function task<K extends TaskKind>(
  { warn }: WorkerServices,
  handle: Handle<K>,
  title?: string,
): Handling<K> {
  const ended = (result: TaskOutcome) => ({ result, problem: problemIn(result) }) as WorkOutcome<K>;
  return {
    title,
    run: ({ input, id }) => handle(input as TaskInputs[K], id).then(ended),
    outlastsShutdown: true,
    backOffMs: () => 0,
    giveUp: {
      tries: 1,
      async with({ kind }, error) {
        if (error instanceof Refusal)
          return ended({ refusal: { code: error.code, message: error.message, remedy: error.remedy } });
        warn(`The task ${kind}`, error);
        return ended({
          refusal: { code: "unavailable", message: explain(error), remedy: "See the worker's log." },
        });
      },
    },
  };
}
