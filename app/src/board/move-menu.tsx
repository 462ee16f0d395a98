import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { type Column, columnLabels } from "../../../core/contracts/card.ts";
import { Button } from "../ui/button.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { focusCard } from "./keys.ts";
import type { Lane } from "./lanes.ts";
import type { Moves, Place } from "./use-moves.ts";

interface Props {
  id: number;
  lane: Lane;
  index: number;
  other: Column;
  onMove: Moves["move"];
}

/** Every move without dragging. */
export function MoveMenu({ id, lane: { column, cards }, index, other, onMove }: Props): ReactNode {
  function item(label: string, to: Column, place: Place, disabled = false): ReactNode {
    function choose(): void {
      onMove(id, to, place);
      // By then the menu has closed, and its button may be gone with the card.
      setTimeout(focusCard, 0, id);
    }
    return (
      <MenuItem disabled={disabled} onSelect={choose}>
        {label}
      </MenuItem>
    );
  }
  return (
    <Menu
      trigger={
        <Button look="quiet" aria-label={`Move card ${id}`}>
          <Ellipsis size={16} />
        </Button>
      }
    >
      {item(`Move to ${columnLabels[other]}`, other, "bottom")}
      <MenuSeparator />
      {item("Move to the top", column, "top")}
      {item("Move up", column, index - 1, index === 0)}
      {item("Move down", column, index + 1, index === cards.length - 1)}
      {item("Move to the bottom", column, "bottom")}
    </Menu>
  );
}
