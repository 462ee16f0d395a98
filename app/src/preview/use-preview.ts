import type { PreviewView } from "../../../core/contracts/previews.ts";
import { type Live, useLive } from "../api/use-live.ts";

export const usePreview = (project: string, card: number): Live<PreviewView> =>
  useLive(
    "preview.show",
    { project, card },
    (signal) =>
      (signal.topic === "preview" || signal.topic === "card") &&
      signal.project === project &&
      signal.card === card,
  );
