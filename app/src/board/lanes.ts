import type { Column } from "../../../core/contracts/card.ts";
import type { CardView } from "../../../core/contracts/views.ts";
import type { OutputOf } from "../../../main/client.ts";

/** A column as the page shows it. */
export interface Lane {
  column: Column;
  cards: CardView[];
  /** How many more there are, and the first of them. A card that is put last goes above that one. */
  hidden: number;
  next: number | undefined;
}

/** The cards of each column by their numbers, from the top. */
export type Order = Record<string, number[]>;

/** `board` has one card more in each column than `shown` says. */
export const lanesOf = (board: OutputOf<"board">, shown: (column: Column) => number): Lane[] =>
  board.map(({ column, total, cards }) => {
    const first = cards.slice(0, shown(column));
    return { column, cards: first, hidden: total - first.length, next: cards[first.length]?.id };
  });

export const orderOf = (lanes: Lane[]): Order =>
  Object.fromEntries(lanes.map(({ column, cards }) => [column, cards.map(({ id }) => id)]));

export function rearranged(lanes: Lane[], order: Order): Lane[] {
  const byId = new Map(lanes.flatMap(({ cards }) => cards.map((card) => [card.id, card] as const)));
  return lanes.map((lane) => ({
    ...lane,
    cards: (order[lane.column] ?? []).flatMap((id) => byId.get(id) ?? []),
  }));
}

export function withCardAt(order: Order, id: number, column: Column, index: number): Order {
  const rest = Object.fromEntries(
    Object.entries(order).map(([name, ids]) => [name, ids.filter((it) => it !== id)]),
  );
  rest[column]?.splice(index, 0, id);
  return rest;
}

export function placeOf(lanes: Lane[], id: number): { lane: Lane; index: number } | undefined {
  const lane = lanes.find(({ cards }) => cards.some((card) => card.id === id));
  return lane && { lane, index: lane.cards.findIndex((card) => card.id === id) };
}
