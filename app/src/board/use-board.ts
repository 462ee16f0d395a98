import { useSearchParams } from "next/navigation";
import { useEffect, useState } from "react";
import { type Column, columns } from "../../../core/contracts/card.ts";
import { changesCards, type Live, useLive, useSteady } from "../api/use-live.ts";
import { setQuery } from "../ui/routes.ts";
import { type Extent, type Lane, laneOf } from "./lanes.ts";

const FIRST_CARDS = 20;
const MORE_CARDS = 50;
/** The `board` action returns at most one more than this, which is the card that becomes `next`. */
const MOST_CARDS = 9999;

export interface Board {
  lanes: Lane[];
  archived: boolean;
  /** True while the lanes are from before the last change of the search or of how many cards are shown. */
  outdated: boolean;
  reload(): Promise<void>;
  showMore(column: Column, end: keyof Extent): void;
  /** Widens the shown part to all of this lane's cards, so that a card that was moved into it stays in sight. */
  keepShown(lane: Lane): void;
}

const byColumn = <T>(of: (column: Column) => T): Record<Column, T> =>
  Object.fromEntries(columns.map((column) => [column, of(column)])) as Record<Column, T>;

/** In the address, `todo=70-2` is the first 70 cards of To do and its last two. */
function extentIn(text: string | null): Extent {
  const [, first = 0, last = 0] = /^(\d{1,4})-(\d{1,4})$/.exec(text ?? "") ?? [];
  return { first: Math.max(FIRST_CARDS, Number(first)), last: Number(last) };
}

/** Reads a project's board. How much of each column is shown is kept in the address, for Back and for a reload. */
export function useBoard(
  project: string,
  search: string,
  archived: boolean,
): { live: Live<unknown>; board?: Board } {
  const query = useSearchParams();
  const [extents, setExtents] = useState(() => byColumn((column) => extentIn(query.get(column))));
  useEffect(() => {
    const wanted = byColumn((column) => {
      const { first, last } = extents[column];
      return first === FIRST_CARDS && last === 0 ? null : `${first}-${last}`;
    });
    if (columns.some((column) => query.get(column) !== wanted[column])) setQuery(wanted);
  }, [extents, query]);

  const limits = byColumn((column) => extents[column].first + 1);
  const ends = byColumn((column) => extents[column].last);
  const asked = useLive("board", { project, search, archived, limits, ends }, changesCards(project));
  const live = useSteady(asked);
  if (!live.data) return { live };

  const change = (column: Column, to: (extent: Extent) => Partial<Extent>): void =>
    setExtents((all) => ({ ...all, [column]: { ...all[column], ...to(all[column]) } }));
  const board: Board = {
    lanes: live.data
      .filter(({ column }) => !archived || column === "backlog" || column === "done")
      .map((read) => laneOf(read, extents[read.column])),
    archived,
    outdated: !asked.data,
    reload: live.reload,
    showMore: (column, end) =>
      change(column, (extent) => ({ [end]: Math.min(MOST_CARDS, extent[end] + MORE_CARDS) })),
    keepShown: ({ column, cards, gap }) =>
      change(column, ({ first }) => ({
        first: Math.min(MOST_CARDS, Math.max(first, gap)),
        last: cards.length - gap,
      })),
  };
  return { live, board };
}
