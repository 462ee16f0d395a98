import type { ReactNode } from "react";
import type { CardView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { Confirm } from "../ui/dialog.tsx";

interface Props {
  cards: CardView[];
  onConfirm(): void;
  onClose(): void;
}

export function ConfirmArchive({ cards, ...answers }: Props): ReactNode {
  const one = cards.length === 1 ? cards[0] : undefined;
  const consequence = [
    one
      ? `#${one.id} “${inert(one.title)}” leaves the board.`
      : `${cards.map(({ id }) => `#${id}`).join(", ")} leave the board.`,
    `Nothing is deleted, and you can restore ${one ? "it" : "them"} from Archived cards.`,
    cards.some(({ url }) => url) && "No issue is closed.",
  ];
  return (
    <Confirm
      label={one ? "Archive" : `Archive ${cards.length} cards`}
      consequence={consequence.filter(Boolean).join(" ")}
      {...answers}
    />
  );
}
