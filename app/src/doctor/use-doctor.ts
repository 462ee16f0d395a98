import { useEffect, useState } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import type { InputOf, OutputOf } from "../../../main/client.ts";
import { asRefusal, call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";

const RETRY_MS = 2000;

type Report = OutputOf<"doctor">;

export interface Doctor {
  report?: Report;
  refusal?: Refusal;
  running: boolean;
  start(input: InputOf<"doctor">): void;
}

/** Runs `doctor` and follows it to its end. After a reload, pass the task that `onStart` got as `earlier`. */
export function useDoctor(earlier: number | null = null, onStart?: (task: number) => void): Doctor {
  const [task, setTask] = useState(earlier);
  const [{ report, refusal }, setSeen] = useState<{ report?: Report; refusal?: Refusal }>({});
  const starting = useAttempt();
  const open = report?.finished ? null : task;

  useEffect(() => {
    if (open === null) return;
    let left = false;
    async function ask(task: number, after: number): Promise<void> {
      if (left) return;
      try {
        const report = await call("doctor.result", { task, after });
        if (left) return;
        setSeen({ report });
        if (!report.finished) ask(task, report.progress?.version ?? after);
      } catch (error) {
        if (left) return;
        const refusal = asRefusal(error);
        setSeen((last) => ({ ...last, refusal }));
        // It asks again, since the worker goes on while the panel is out of reach.
        if (refusal.code === "unavailable") setTimeout(ask, RETRY_MS, task, after);
        else setTask(null);
      }
    }
    ask(open, 0);
    return () => {
      left = true;
    };
  }, [open]);

  return {
    report,
    refusal: starting.refusal ?? refusal,
    running: starting.busy || (open !== null && !refusal),
    start: (input) =>
      starting.attempt(async () => {
        setTask(null);
        setSeen({});
        const report = await call("doctor", { ...input, after: 0 });
        setSeen({ report });
        setTask(report.task);
        onStart?.(report.task);
      }),
  };
}
