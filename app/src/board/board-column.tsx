import { type ReactNode, useState } from "react";
import { type Column, columnLabels } from "../../../core/contracts/card.ts";
import type { CardView } from "../../../core/contracts/views.ts";
import { Button } from "../ui/button.tsx";
import { ColumnDot } from "../ui/mark.tsx";
import { BoardCard } from "./board-card.tsx";

const PAGE_CARDS = 50;

interface Props {
  column: Column;
  cards: CardView[];
  onChange(): void;
}

export function BoardColumn({ column, cards, onChange }: Props): ReactNode {
  const [shown, setShown] = useState(PAGE_CARDS);
  // On a phone the columns are stacked, and a long backlog must not bury what needs a person.
  const urgent = column === "needs_action" && cards.length > 0;
  return (
    <section
      aria-label={columnLabels[column]}
      className={`rounded-lg bg-sunken p-1.5 sm:min-h-40 xl:min-h-[calc(100dvh-9.5rem)] ${urgent ? "max-sm:order-first" : ""}`}
    >
      <h2 className="flex items-center gap-2 px-2 py-1.5 font-medium">
        <ColumnDot column={column} />
        {columnLabels[column]}
        <span className="font-normal text-muted">{cards.length}</span>
      </h2>
      <ul>
        {cards.slice(0, shown).map((card, index) => (
          <BoardCard key={card.id} card={card} first={index === 0} onChange={onChange} />
        ))}
      </ul>
      {cards.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown + PAGE_CARDS)}>
          Show more ({cards.length - shown} left)
        </Button>
      )}
    </section>
  );
}
