import type { KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import { placeOf } from "./lanes.ts";
import { otherQueue } from "./queues.ts";
import type { Moves } from "./use-moves.ts";

const steps: Record<string, { across: number; down: number }> = {
  ArrowUp: { across: 0, down: -1 },
  ArrowDown: { across: 0, down: 1 },
  ArrowLeft: { across: -1, down: 0 },
  ArrowRight: { across: 1, down: 0 },
};

export const focusCard = (id: number | undefined): void =>
  document.querySelector<HTMLElement>(`[data-card="${id}"]`)?.focus();

/** On a card's link, the arrows lead to its neighbours. With Shift they move the card. */
export function steer(event: KeyboardEvent, { lanes, move }: Moves, mayMove: boolean): void {
  const id = Number((event.target as HTMLElement).dataset.card);
  const step = steps[event.key];
  const at = placeOf(lanes, id);
  if (!step || !at || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const among = event.shiftKey ? lanes : lanes.filter(({ cards }) => cards.length > 0);
  const lane = among[among.indexOf(at.lane) + step.across];
  const index = at.index + step.down;
  if (!lane || index < 0 || index >= at.lane.cards.length) return;
  if (!event.shiftKey) focusCard((lane.cards[index] ?? lane.cards.at(-1))?.id);
  else if (mayMove && otherQueue[at.lane.column] && otherQueue[lane.column]) {
    // In another column the card is another element.
    flushSync(() => move(id, lane.column, index));
    focusCard(id);
  }
}
