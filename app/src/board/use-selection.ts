import { useRef, useState } from "react";
import type { CardView } from "../../../core/contracts/views.ts";
import { isIdle, type Lane, placeOf } from "./lanes.ts";

export interface Selection {
  /** Whether a click on a card selects it. */
  active: boolean;
  /** The selected cards, in board order. Only cards on the page count, so nothing is done to a hidden one. */
  cards: CardView[];
  has(id: number): boolean;
  set(ids: number[], selected: boolean): void;
  /** With `range`, it also toggles the cards between this one and the one that was toggled before. */
  toggle(id: number, range?: boolean): void;
  end(): void;
}

export function useSelection(
  lanes: Lane[],
  active: boolean,
  setActive: (active: boolean) => void,
): Selection {
  const [ids, setIds] = useState<ReadonlySet<number>>(new Set());
  const anchor = useRef(0);
  if (!active && ids.size > 0) setIds(new Set());

  function set(changed: number[], selected: boolean): void {
    setActive(true);
    setIds(
      (last) => new Set(selected ? [...last, ...changed] : [...last].filter((id) => !changed.includes(id))),
    );
  }

  function toggle(id: number, range = false): void {
    const to = placeOf(lanes, id);
    if (!to) return;
    const last = placeOf(lanes, anchor.current);
    const from = range && ids.size > 0 && last?.lane === to.lane ? last.index : to.index;
    const between = to.lane.cards.slice(Math.min(from, to.index), Math.max(from, to.index) + 1);
    const changed = between.filter((card) => isIdle(card) || ids.has(card.id)).map((card) => card.id);
    anchor.current = id;
    set(changed, !ids.has(id));
  }

  return {
    active,
    cards: lanes.flatMap(({ cards }) => cards.filter(({ id }) => ids.has(id))),
    has: (id) => ids.has(id),
    set,
    toggle,
    end: () => setActive(false),
  };
}
