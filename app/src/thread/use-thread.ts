import type { ThreadView } from "../../../core/contracts/thread.ts";
import { type Live, useLive } from "../api/use-live.ts";

export type LiveThread = Live<ThreadView>;

export const useThread = (project: string, card: number): LiveThread =>
  useLive(
    "card.thread",
    { project, card },
    (signal) => signal.topic === "card" && signal.project === project && signal.card === card,
  );
