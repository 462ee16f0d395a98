import { useState } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { asRefusal } from "./call.ts";

interface Attempt {
  busy: boolean;
  refusal?: Refusal;
  attempt(work: () => Promise<unknown>): Promise<void>;
  /** Forgets the refusal, once the person has dealt with it. */
  dismiss(): void;
}

/** Tracks a request that a person makes. `after` also runs after a refusal, which often means a stale page. */
export function useAttempt(after?: () => void): Attempt {
  const [state, setState] = useState<Pick<Attempt, "busy" | "refusal">>({ busy: false });

  async function attempt(work: () => Promise<unknown>): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, refusal: asRefusal(error) });
    }
    after?.();
  }

  return { ...state, attempt, dismiss: () => setState(({ busy }) => ({ busy })) };
}
