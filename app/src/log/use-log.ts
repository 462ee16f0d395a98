import { useEffect, useState } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { follow } from "../api/follow.ts";
import { type LogRef, pagesOf } from "./pages.ts";
import { extend, type Tail } from "./tail.ts";

interface Log {
  tail?: Tail;
  refusal?: Refusal;
}

/** The end of a log, growing as it is written. */
export function useLog({ project, card, job, key }: LogRef): Log {
  const [log, setLog] = useState<Log>({});
  useEffect(() => {
    let tail: Tail = { chunks: [], cut: false };
    return follow({
      async read(stopped) {
        for await (const chunks of pagesOf({ project, card, job, key }, tail.chunks.at(-1)?.id ?? 0)) {
          if (stopped.aborted) return;
          tail = extend(tail, chunks);
        }
        setLog({ tail });
      },
      refused: (refusal) => setLog((last) => ({ ...last, refusal })),
      matters: (signal) => signal.topic === "log" && signal.project === project && signal.card === card,
    }).stop;
  }, [project, card, job, key]);
  return log;
}
