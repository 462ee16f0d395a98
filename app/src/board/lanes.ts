import type { Column } from "../../../core/contracts/card.ts";
import type { CardView } from "../../../core/contracts/views.ts";
import type { OutputOf } from "../../../main/client.ts";

/** A column as the page shows it: its first cards, then those behind Show more, then any that were put at its end. */
export interface Lane {
  column: Column;
  cards: CardView[];
  hidden: number;
  /** The index in `cards` at which the hidden cards would be. */
  gap: number;
  /** The first hidden card. A card that is dropped just above the gap goes before it. */
  next: number | undefined;
}

/** How many cards are shown from the top of a column, and how many from its bottom. */
export interface Extent {
  first: number;
  last: number;
}

/** An index among the cards on the page, or an end of the whole column. */
export type Place = number | "top" | "bottom";

/** The cards of each column by their numbers, from the top. */
export type Order = Record<string, number[]>;

/** Whether no job is working on the card, so that a person may move or archive it. */
export const isIdle = ({ column }: CardView): boolean => ["backlog", "todo", "done"].includes(column);

/** The board is read with one more card at the top than `extent` shows. That card becomes `next`. */
export function laneOf({ column, total, cards, last }: OutputOf<"board">[number], extent: Extent): Lane {
  const unread = total - cards.length - last.length;
  const room = unread === 0 && extent.last > 0 ? Infinity : extent.first;
  const gap = Math.min(room, unread > 0 ? cards.length - 1 : cards.length);
  const shown = [...cards.slice(0, gap), ...last];
  const hidden = total - shown.length;
  return { column, cards: shown, hidden, gap: hidden > 0 ? gap : shown.length, next: cards[gap]?.id };
}

export const orderOf = (lanes: Lane[]): Order =>
  Object.fromEntries(lanes.map(({ column, cards }) => [column, cards.map(({ id }) => id)]));

export function rearranged(lanes: Lane[], order: Order): Lane[] {
  const byId = new Map(lanes.flatMap(({ cards }) => cards.map((card) => [card.id, card] as const)));
  return lanes.map((lane) => ({
    ...lane,
    cards: (order[lane.column] ?? []).flatMap((id) => byId.get(id) ?? []),
  }));
}

export function placeOf(lanes: Lane[], id: number): { lane: Lane; index: number } | undefined {
  const lane = lanes.find(({ cards }) => cards.some((card) => card.id === id));
  return lane && { lane, index: lane.cards.findIndex((card) => card.id === id) };
}

/** The board may change during a drag. The card at `index` of `shown` lands below the nearest card above it that is still there. */
export function landing(lanes: Lane[], shown: Lane, index: number): number {
  const ids = shown.cards.map(({ id }) => id);
  const others = (orderOf(lanes)[shown.column] ?? []).filter((id) => id !== ids[index]);
  const above = ids.slice(0, index).findLast((id) => others.includes(id));
  return above === undefined ? 0 : others.indexOf(above) + 1;
}

/** Returns the board after a move. `ids` are in board order. */
export function withCardsAt(lanes: Lane[], ids: number[], column: Column, place: Place): Lane[] {
  const moves = ({ id }: CardView): boolean => ids.includes(id);
  const stays = (card: CardView): boolean => !moves(card);
  const moved = lanes.flatMap(({ cards }) => cards.filter(moves)).map((card) => ({ ...card, column }));
  return lanes.map((lane) => {
    const cards = lane.cards.filter(stays);
    const gap = lane.cards.slice(0, lane.gap).filter(stays).length;
    if (lane.column !== column) return { ...lane, cards, gap };
    const index = place === "top" ? 0 : place === "bottom" ? cards.length : place;
    // The gap's index can mean just above or just below the hidden cards. A card stays on the side where it was.
    const wasBelow = lane.cards.slice(lane.gap).some(moves);
    const below =
      lane.hidden > 0 &&
      place !== "top" &&
      (place === "bottom" || index > gap || (index === gap && wasBelow));
    cards.splice(index, 0, ...moved);
    return { ...lane, cards, gap: below ? gap : gap + moved.length };
  });
}

/** The card that follows the one at `index` in the whole column, shown or not. */
export const cardAfter = ({ cards, hidden, gap, next }: Lane, index: number): number | undefined =>
  hidden > 0 && index + 1 === gap ? next : cards[index + 1]?.id;

/** Says which end of the column has to show more cards before the card at `index` can step up or down. */
export function hiddenBeside({ hidden, gap }: Lane, index: number, down: number): keyof Extent | null {
  if (hidden === 0) return null;
  if (down > 0 && index + 1 === gap) return "first";
  return down < 0 && index === gap ? "last" : null;
}
