import { useRef, useState } from "react";
import { type Column, columnLabels } from "../../../core/contracts/card.ts";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { asRefusal, call } from "../api/call.ts";
import {
  cardAfter,
  type Lane,
  landing,
  type Order,
  orderOf,
  type Place,
  placeOf,
  rearranged,
  withCardsAt,
} from "./lanes.ts";
import type { Board } from "./use-board.ts";

export interface Moves {
  /** The lanes, including the moves that the server has yet to confirm. */
  lanes: Lane[];
  refusal?: Refusal;
  /** A description of the last move, for screen readers. */
  told: string;
  /** Moves the cards, which keep their board order. Resolves to whether the server accepted the move. */
  move(ids: number[], column: Column, place: Place): Promise<boolean>;
  /** While a card is dragged, the board holds still and shows where it would land. */
  drag(change: (order: Order) => Order): void;
  /** Ends a drag. If `moved` is a card, it stays where the drag has put it. */
  drop(moved: number | null): void;
}

/** Moves are optimistic: they show at once and are sent in order. After the last, the server's board shows again. */
export function useMoves(project: string, board: Board): Moves {
  const [sent, setSent] = useState<{ lanes: Lane[]; answered: boolean } | null>(null);
  const [dragged, setDragged] = useState<Lane[] | null>(null);
  const [refusal, setRefusal] = useState<Refusal>();
  const [told, setTold] = useState("");
  // A drop can come before the drag's last step is rendered, so the state alone would be behind.
  const held = useRef<{ before: Lane[]; now: Lane[] }>(null);
  const latest = useRef<Promise<unknown>>(Promise.resolve());
  if (sent?.answered && !board.outdated) setSent(null);
  const resting = sent?.lanes ?? board.lanes;

  async function move(ids: number[], column: Column, place: Place): Promise<boolean> {
    const lanes = withCardsAt(resting, ids, column, place);
    const [card, at] = [ids[0], placeOf(lanes, ids.at(-1) ?? 0)];
    if (!card || !at) return false;
    const before = typeof place === "number" ? cardAfter(at.lane, at.index) : undefined;
    const input = { project, column, top: place === "top", before };
    const where = typeof place === "number" ? `number ${at.index + 1} in` : `at the ${place} of`;
    setSent({ lanes, answered: false });
    board.keepShown(at.lane);
    setRefusal(undefined);
    setTold(
      `${ids.length > 1 ? `${ids.length} cards are` : `Card ${card} is`} ${where} ${columnLabels[column]}.`,
    );
    const mine = latest.current.then(async () => {
      try {
        await (ids.length > 1
          ? call("cards.move", { ...input, cards: ids })
          : call("card.move", { ...input, card }));
        return true;
      } catch (error) {
        setRefusal(asRefusal(error));
        return false;
      }
    });
    latest.current = mine;
    const made = await mine;
    await board.reload();
    if (latest.current === mine) setSent({ lanes, answered: true });
    return made;
  }

  return {
    lanes: dragged ?? resting,
    refusal,
    told,
    move,
    drag(change) {
      const { before, now } = held.current ?? { before: resting, now: resting };
      held.current = { before, now: rearranged(now, change(orderOf(now))) };
      setDragged(held.current.now);
    },
    drop(moved) {
      const drag = held.current;
      held.current = null;
      setDragged(null);
      if (moved === null || !drag) return;
      const [from, to] = [placeOf(drag.before, moved), placeOf(drag.now, moved)];
      if (to && (to.lane.column !== from?.lane.column || to.index !== from.index))
        move([moved], to.lane.column, landing(resting, to.lane, to.index));
    },
  };
}
