import type { ReactNode } from "react";
import { type Column, columnLabels } from "../../../core/contracts/card.ts";
import { Button } from "../ui/button.tsx";
import { useControls } from "./controls.ts";
import { focusCard } from "./use-keys.ts";

/** The buttons never appear late or move, so that none comes under a finger that is selecting cards. */
export function SelectionBar({ archived }: { archived: boolean }): ReactNode {
  const { selection, moves, archiving } = useControls();
  const { cards } = selection;
  const none = cards.length === 0;

  function moveButton(column: Column): ReactNode {
    // Cards that are already in that column keep their places.
    const ids = cards.filter((card) => card.column !== column).map(({ id }) => id);
    async function move(): Promise<void> {
      if (!(await moves.move(ids, column, "bottom"))) return;
      selection.end();
      focusCard(ids[0]);
    }
    return (
      <Button disabled={ids.length === 0} onClick={move}>
        Move to {columnLabels[column]}
      </Button>
    );
  }

  return (
    <section aria-label="Selection" className="box flex flex-wrap items-center gap-2 px-3 py-2 shadow-xl">
      <p role="status" className="grow font-medium">
        {none ? "Choose cards" : `${cards.length} selected`}
      </p>
      <div className="flex flex-wrap gap-2 max-sm:order-last max-sm:w-full">
        {archived ? (
          <Button disabled={none} onClick={() => archiving.restore(cards)}>
            Restore
          </Button>
        ) : (
          <>
            {moveButton("backlog")}
            {moveButton("todo")}
            <Button disabled={none} onClick={() => archiving.archive(cards)}>
              Archive
            </Button>
          </>
        )}
      </div>
      <Button look="quiet" onClick={selection.end}>
        Cancel
      </Button>
    </section>
  );
}
