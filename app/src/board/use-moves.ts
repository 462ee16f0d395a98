import { useRef, useState } from "react";
import { type Column, columnLabels } from "../../../core/contracts/card.ts";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { asRefusal, call } from "../api/call.ts";
import { type Lane, type Order, orderOf, placeOf, rearranged, withCardAt } from "./lanes.ts";

/** An index among the cards on the page, or an end of the whole column. */
export type Place = number | "top" | "bottom";

export interface Moves {
  /** With the moves that the factory has yet to confirm. */
  lanes: Lane[];
  refusal?: Refusal;
  /** The last move, for screen readers. */
  told: string;
  move(id: number, column: Column, place: Place): void;
  /** While a card is dragged, the board holds still and shows where it would land. */
  drag(change: (order: Order) => Order): void;
  /** With `moved`, that card stays where the drag has put it. */
  drop(moved: number | null): void;
}

/** A move shows at once. Moves are sent one after another, and the factory's own board is back after the last. */
export function useMoves(project: string, live: Lane[], reload: () => Promise<void>): Moves {
  const [sent, setSent] = useState<Lane[] | null>(null);
  const [dragged, setDragged] = useState<Lane[] | null>(null);
  const [refusal, setRefusal] = useState<Refusal>();
  const [told, setTold] = useState("");
  const latest = useRef<Promise<unknown>>(Promise.resolve());
  const resting = sent ?? live;

  async function move(id: number, column: Column, place: Place): Promise<void> {
    const index = place === "top" ? 0 : place === "bottom" ? Infinity : place;
    const lanes = rearranged(resting, withCardAt(orderOf(resting), id, column, index));
    const at = placeOf(lanes, id);
    if (!at) return;
    const before = typeof place === "number" ? (at.lane.cards[at.index + 1]?.id ?? at.lane.next) : undefined;
    setSent(lanes);
    setRefusal(undefined);
    setTold(
      `Card ${id} is ${typeof place === "number" ? `number ${at.index + 1} in` : `at the ${place} of`} ${columnLabels[column]}.`,
    );
    const mine = latest.current
      .then(() => call("card.move", { project, card: id, column, top: place === "top", before }))
      .catch((error) => setRefusal(asRefusal(error)));
    latest.current = mine;
    await mine;
    await reload();
    if (latest.current === mine) setSent(null);
  }

  return {
    lanes: dragged ?? resting,
    refusal,
    told,
    move,
    drag: (change) => setDragged((last) => rearranged(last ?? resting, change(orderOf(last ?? resting)))),
    drop(moved) {
      setDragged(null);
      if (moved === null || !dragged) return;
      const [from, to] = [placeOf(resting, moved), placeOf(dragged, moved)];
      if (to && (to.lane.column !== from?.lane.column || to.index !== from.index))
        move(moved, to.lane.column, to.index);
    },
  };
}
