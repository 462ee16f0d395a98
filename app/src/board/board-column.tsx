import { useDroppable } from "@dnd-kit/react";
import type { ReactNode } from "react";
import { columnLabels } from "../../../core/contracts/card.ts";
import { Button } from "../ui/button.tsx";
import { ColumnDot } from "../ui/mark.tsx";
import { BoardCard } from "./board-card.tsx";
import { useControls } from "./controls.ts";
import { isIdle, type Lane } from "./lanes.ts";
import { otherQueue } from "./queues.ts";

/** This is below a card's priority, so that the column takes a drop only where it has no card. */
const COLLISION_PRIORITY = 1;

interface Props {
  lane: Lane;
  dragging: boolean;
  onMore(): void;
}

export function BoardColumn({ lane, dragging, onMore }: Props): ReactNode {
  const { column, cards, hidden, gap } = lane;
  const { selection } = useControls();
  const free = cards.filter(isIdle).map(({ id }) => id);
  const items = cards.map((card, index) => <BoardCard key={card.id} card={card} lane={lane} index={index} />);
  const more = (
    <li key="more">
      <Button look="quiet" onClick={onMore}>
        Show more ({hidden.toLocaleString("en")} left)
      </Button>
    </li>
  );
  const closed = !otherQueue[column];
  const { ref } = useDroppable({ id: column, disabled: closed, collisionPriority: COLLISION_PRIORITY });
  // On a phone the columns are stacked, and a long backlog must not bury what needs a person.
  const urgent = column === "needs_action" && cards.length > 0;
  return (
    <section
      ref={ref}
      aria-label={columnLabels[column]}
      className={`flex flex-col rounded-lg bg-sunken transition-opacity ${urgent ? "max-sm:order-first" : ""} ${dragging && closed ? "opacity-40" : ""}`}
    >
      <h2 className="flex items-center gap-2 px-3 py-2 font-medium">
        <ColumnDot column={column} />
        {columnLabels[column]}
        <span className="font-normal text-muted">{(cards.length + hidden).toLocaleString("en")}</span>
        {selection.active && free.length > 0 && (
          <input
            type="checkbox"
            aria-label={`Select all that ${columnLabels[column]} shows`}
            checked={free.every(selection.has)}
            onChange={({ target }) => selection.set(free, target.checked)}
            className="mr-0.5 ml-auto size-4 accent-accent"
          />
        )}
      </h2>
      <div className="grow space-y-1.5 px-1.5 pt-0.5 [scrollbar-width:thin] has-[li]:pb-1.5 sm:overflow-y-auto">
        <ul className="flex flex-col gap-1.5">
          {hidden > 0 ? [...items.slice(0, gap), more, ...items.slice(gap)] : items}
        </ul>
      </div>
    </section>
  );
}
