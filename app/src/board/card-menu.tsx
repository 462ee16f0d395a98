import { type ReactNode, useEffectEvent, useLayoutEffect } from "react";
import { type Column, columnLabels } from "../../../core/contracts/card.ts";
import type { CardView } from "../../../core/contracts/views.ts";
import { MenuItem, MenuSeparator, MoreMenu } from "../ui/menu.tsx";
import { useControls } from "./controls.ts";
import { hiddenBeside, type Lane, type Place } from "./lanes.ts";
import { otherQueue } from "./queues.ts";
import { focusCard } from "./use-keys.ts";

interface Props {
  card: CardView;
  lane: Lane;
  index: number;
}

/** These are rendered only while the menu is open. */
function Items({ card, lane, index }: Props): ReactNode {
  const { id } = card;
  const { moves, nudge, archiving } = useControls();
  const other = otherQueue[lane.column];
  // The board is frozen while the menu is open. The menu follows its card, and would move under the pointer.
  const hold = useEffectEvent((still: boolean) => (still ? moves.drag((order) => order) : moves.drop(null)));
  useLayoutEffect(() => {
    hold(true);
    return () => hold(false);
  }, []);

  function item(label: string, act: () => void, disabled = false): ReactNode {
    function choose(): void {
      act();
      // The focus is set later, once the menu has closed. Its button may be gone with the card.
      setTimeout(focusCard, 0, id);
    }
    return (
      <MenuItem disabled={disabled} onSelect={choose}>
        {label}
      </MenuItem>
    );
  }
  const moveItem = (label: string, to: Column, place: Place): ReactNode =>
    item(label, () => moves.move([id], to, place));
  const stepItem = (label: string, down: number): ReactNode =>
    item(label, () => nudge(id, down), !lane.cards[index + down] && !hiddenBeside(lane, index, down));

  if (card.archived) return item("Restore", () => archiving.restore([card]));
  return (
    <>
      {other && (
        <>
          {moveItem(`Move to ${columnLabels[other]}`, other, "bottom")}
          <MenuSeparator />
          {moveItem("Move to the top", lane.column, "top")}
          {stepItem("Move up", -1)}
          {stepItem("Move down", 1)}
          {moveItem("Move to the bottom", lane.column, "bottom")}
          <MenuSeparator />
        </>
      )}
      {item("Archive", () => archiving.archive([card]))}
    </>
  );
}

/** Offers every move without dragging, including archiving and restoring. */
export function CardMenu(props: Props): ReactNode {
  return (
    <MoreMenu label={`Move card ${props.card.id}`}>
      <Items {...props} />
    </MoreMenu>
  );
}
