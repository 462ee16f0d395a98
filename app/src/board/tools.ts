import { createContext, use } from "react";
import type { Archiving } from "./use-archiving.tsx";
import type { Keys } from "./use-keys.ts";
import type { Moves } from "./use-moves.ts";
import type { Selection } from "./use-selection.ts";

/** What the parts of a board can do to its cards. */
export interface Tools {
  mayChange: boolean;
  moves: Moves;
  nudge: Keys["nudge"];
  selection: Selection;
  archiving: Archiving;
}

export const ToolsContext = createContext<Tools | null>(null);

export function useTools(): Tools {
  const tools = use(ToolsContext);
  if (!tools) throw new Error("This is outside a board.");
  return tools;
}
