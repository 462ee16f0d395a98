import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import type { ActionName, InputOf, OutputOf } from "../../../main/client.ts";
import { call } from "./call.ts";
import type { Signal } from "./changes.ts";
import { type Following, follow, isFinal } from "./follow.ts";

export interface Live<T> {
  /** The data is kept through an outage, so that the page and what is typed into it stay. */
  data?: T;
  refusal?: Refusal;
  reload(): Promise<void>;
}

/** Calls an action, and calls it again whenever a signal says that its answer may have changed. */
export function useLive<N extends ActionName>(
  name: N,
  input: InputOf<N>,
  matters: (signal: Signal) => boolean = () => false,
): Live<OutputOf<N>> {
  const request = JSON.stringify(input);
  const [state, setState] = useState<{ request?: string; data?: OutputOf<N>; refusal?: Refusal }>({});
  const following = useRef<Following>(null);
  const mattersNow = useEffectEvent(matters);

  useEffect(() => {
    following.current = follow({
      async read(stopped) {
        const data = await call(name, JSON.parse(request));
        if (!stopped.aborted) setState({ request, data });
      },
      refused: (refusal) =>
        setState((last) => {
          const keep = last.request === request && !isFinal(refusal);
          return { request, refusal, data: keep ? last.data : undefined };
        }),
      matters: (signal) => mattersNow(signal),
    });
    return following.current.stop;
  }, [name, request]);

  const reload = useCallback(async () => following.current?.again(), []);
  return state.request === request ? { ...state, reload } : { reload };
}

/** Keeps the last answer on the page while the answer for a new search or range is loading. */
export function useSteady<T>(live: Live<T>): Live<T> {
  const [last, setLast] = useState(live.data);
  if (live.data && live.data !== last) setLast(live.data);
  return live.data || live.refusal ? live : { ...live, data: last };
}

/** One card's change can unblock another, so boards and cards both follow their whole project. */
export const changesCards =
  (project: string) =>
  (signal: Signal): boolean =>
    (signal.topic === "card" || signal.topic === "board") && signal.project === project;

/** Matches changes to what a role has said, and to the cards that its proposals depend on. */
export const changesRoles =
  (project: string) =>
  (signal: Signal): boolean =>
    (signal.topic === "roles" && signal.project === project) || changesCards(project)(signal);

export const changesAccess = ({ topic }: Signal): boolean => topic === "people";
