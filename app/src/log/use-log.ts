import { useEffect, useState } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { asRefusal } from "../api/call.ts";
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
    async function read(stopped: AbortSignal): Promise<void> {
      try {
        for await (const chunks of pagesOf({ project, card, job, key }, tail.chunks.at(-1)?.id ?? 0)) {
          if (stopped.aborted) return;
          tail = extend(tail, chunks);
        }
        setLog({ tail });
      } catch (error) {
        if (!stopped.aborted) setLog((last) => ({ ...last, refusal: asRefusal(error) }));
      }
    }
    return follow(read, (it) => it.topic === "log" && it.project === project && it.card === card).stop;
  }, [project, card, job, key]);
  return log;
}
