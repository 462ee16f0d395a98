import { type ReactNode, useState } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import type { CardView } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { ConfirmArchive } from "./confirm-archive.tsx";
import { placeOf } from "./lanes.ts";
import type { Board } from "./use-board.ts";
import { focusCard } from "./use-keys.ts";
import type { Selection } from "./use-selection.ts";

export interface Archiving {
  refusal?: Refusal;
  dialog: ReactNode;
  /** Asks for a confirmation, and then archives the cards. */
  archive(cards: CardView[]): void;
  restore(cards: CardView[]): void;
}

/** `board.lanes` are the lanes as shown, which may be ahead of the server's. */
export function useArchiving(
  project: string,
  board: Pick<Board, "lanes" | "reload">,
  selection: Selection,
): Archiving {
  const [asked, setAsked] = useState<CardView[] | null>(null);
  const { refusal, attempt } = useAttempt(board.reload);

  async function send(change: "archive" | "restore", chosen: CardView[]): Promise<void> {
    const cards = chosen.map(({ id }) => id);
    const [card = 0] = cards;
    await (cards.length > 1
      ? call(`cards.${change}`, { project, cards })
      : call(`card.${change}`, { project, card }));
    selection.end();
    // The focus moves to a neighbour, or it would be lost with the card.
    const at = placeOf(board.lanes, card);
    const rest = at?.lane.cards.filter(({ id }) => !cards.includes(id)) ?? [];
    focusCard((rest[at?.index ?? 0] ?? rest.at(-1))?.id);
  }

  return {
    refusal,
    dialog: asked && (
      <ConfirmArchive
        cards={asked}
        onConfirm={() => attempt(() => send("archive", asked))}
        onClose={() => setAsked(null)}
      />
    ),
    archive: setAsked,
    restore: (cards) => attempt(() => send("restore", cards)),
  };
}
