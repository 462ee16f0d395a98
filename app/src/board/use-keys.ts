import { type KeyboardEvent, useLayoutEffect, useState } from "react";
import type { Controls } from "./controls.ts";
import { hiddenBeside, isIdle, placeOf } from "./lanes.ts";
import { otherQueue } from "./queues.ts";
import type { Board } from "./use-board.ts";

interface Step {
  across: number;
  down: number;
  /** True if the step moves the card, and not only the focus. */
  carry: boolean;
}

const arrows: Record<string, Omit<Step, "carry">> = {
  ArrowUp: { across: 0, down: -1 },
  ArrowDown: { across: 0, down: 1 },
  ArrowLeft: { across: -1, down: 0 },
  ArrowRight: { across: 1, down: 0 },
};

export const focusCard = (id: number | undefined): void =>
  document.querySelector<HTMLElement>(`[data-card="${id}"]`)?.focus();

export interface Keys {
  pressed(event: KeyboardEvent): void;
  /** Moves a card up or down by one, as Shift and an arrow do. */
  nudge(id: number, down: number): void;
  /** Drops the key presses that are still waiting for hidden cards to load. */
  forget(): void;
}

/**
 * On a card, the arrows lead to its neighbours, with Shift they move it, `x` or Space selects it, and `e` archives it.
 * Arrow presses are queued: one that reaches Show more loads the next cards, and later presses wait for them.
 */
export function useKeys(
  { moves: { lanes, move }, selection, archiving, mayChange }: Omit<Controls, "nudge">,
  showMore: Board["showMore"],
): Keys {
  const [queue, setQueue] = useState<{ at: number; steps: Step[]; waits?: boolean } | null>(null);
  const add = (at: number, step: Step): void =>
    setQueue((last) => (last ? { ...last, steps: [...last.steps, step] } : { at, steps: [step] }));

  /** Carries out one step, and returns the card that has the focus afterwards. */
  function take(id: number, { across, down, carry }: Step): number {
    const at = placeOf(lanes, id);
    if (!at) return id;
    const among = carry ? lanes : lanes.filter(({ cards }) => cards.length > 0);
    const lane = among[among.indexOf(at.lane) + across];
    const index = at.index + down;
    if (!lane || index < 0 || index >= at.lane.cards.length) return id;
    if (!carry) return (lane.cards[index] ?? lane.cards.at(-1))?.id ?? id;
    if (
      !mayChange ||
      at.lane.cards[at.index]?.archived ||
      !otherQueue[at.lane.column] ||
      !otherQueue[lane.column]
    )
      return id;
    const together = across !== 0 && selection.has(id);
    const ids = together ? at.lane.cards.map((card) => card.id).filter(selection.has) : [id];
    // A card joins the other column at its end, so that the cards there stay ahead and several keep their order.
    move(ids, lane.column, across === 0 ? index : "bottom");
    return id;
  }

  useLayoutEffect(() => {
    if (!queue) return;
    const [step, ...steps] = queue.steps;
    // In another column the card is another element, so this has to follow the render.
    if (!queue.waits) focusCard(queue.at);
    if (!step) return setQueue(null);
    const at = placeOf(lanes, queue.at);
    const end = at && hiddenBeside(at.lane, at.index, step.down);
    if (!at || !end) return setQueue({ at: take(queue.at, step), steps });
    if (queue.waits) return;
    showMore(at.lane.column, end);
    setQueue({ ...queue, waits: true });
  });

  function archive(id: number): void {
    const at = placeOf(lanes, id);
    const card = at?.lane.cards[at.index];
    if (card && isIdle(card) && !card.archived)
      archiving.archive(selection.has(id) ? selection.cards : [card]);
  }

  function pressed(event: KeyboardEvent): void {
    const { card, select } = (event.target as HTMLElement).dataset;
    const id = Number(card ?? select);
    if (event.key === "Escape" && selection.active) {
      selection.end();
      focusCard(id);
    }
    if (!id || event.altKey || event.ctrlKey || event.metaKey) return;
    const arrow = arrows[event.key];
    if (arrow) add(id, { ...arrow, carry: event.shiftKey });
    else if (mayChange && [" ", "x", "X"].includes(event.key)) selection.toggle(id, event.shiftKey);
    else if (mayChange && event.key === "e") archive(id);
    else return;
    event.preventDefault();
  }

  return {
    pressed,
    nudge: (id, down) => add(id, { across: 0, down, carry: true }),
    forget: () => setQueue(null),
  };
}
