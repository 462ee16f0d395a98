import { useSearchParams } from "next/navigation";
import { useEffect, useState } from "react";
import type { RedraftView } from "../../../core/contracts/projects/redraft.ts";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { asRefusal, call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { setQuery } from "../ui/routes.ts";

const RETRY_MS = 2000;

interface Redrafting {
  view?: RedraftView;
  refusal?: Refusal;
  busy: boolean;
  /** Asks for a pass, or for another in place of the one that is shown. */
  start(): void;
  refresh(): Promise<void>;
}

/** Follows a redraft to its end. Its id is in the address, so a reload finds it and starts nothing. */
export function useRedraft(name: string, task: number): Redrafting {
  const id = useSearchParams().get("redraft");
  const [{ view, refusal }, setSeen] = useState<{ view?: RedraftView; refusal?: Refusal }>({});
  const starting = useAttempt();

  useEffect(() => {
    if (id === null) return;
    let left = false;
    async function ask(id: string): Promise<void> {
      if (left) return;
      try {
        const view = await call("project.redraft.result", { id });
        if (left) return;
        setSeen({ view });
        if (view.state === "working") ask(id);
      } catch (error) {
        if (left) return;
        const refusal = asRefusal(error);
        setSeen((last) => ({ ...last, refusal }));
        if (refusal.code === "unavailable") setTimeout(ask, RETRY_MS, id);
      }
    }
    ask(id);
    return () => {
      left = true;
    };
  }, [id]);

  return {
    view,
    refusal: starting.refusal ?? refusal,
    busy: starting.busy || (view ? view.state === "working" : id !== null && !refusal),
    start: () =>
      starting.attempt(async () => {
        const started = await call("project.redraft", { name, task, insteadOf: view?.id });
        setSeen({ view: started });
        setQuery({ redraft: started.id });
      }),
    async refresh() {
      if (id) setSeen({ view: await call("project.redraft.result", { id }) });
    },
  };
}
