import { createContext, use } from "react";
import type { Archiving } from "./use-archiving.tsx";
import type { Keys } from "./use-keys.ts";
import type { Moves } from "./use-moves.ts";
import type { Selection } from "./use-selection.ts";

/** What the components of a board can do to its cards. */
export interface Controls {
  mayChange: boolean;
  moves: Moves;
  nudge: Keys["nudge"];
  selection: Selection;
  archiving: Archiving;
}

export const ControlsContext = createContext<Controls | null>(null);

export function useControls(): Controls {
  const controls = use(ControlsContext);
  if (!controls) throw new Error("This is outside a board.");
  return controls;
}
