import { type MouseEvent, useEffect } from "react";

/**
 * Makes Back return to the card that was opened. The browser cannot do that, since the cards load after the page and
 * each column scrolls by itself. Returns the handler for clicks on the board.
 */
export function useReturn(): (event: MouseEvent) => void {
  useEffect(() => {
    const card = document.querySelector<HTMLElement>(`[data-card="${Number(history.state?.openedCard)}"]`);
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: "center", inline: "nearest" });
  }, []);
  return ({ target }) => {
    const openedCard = (target as Element).closest<HTMLElement>("[data-card]")?.dataset.card;
    if (openedCard) history.replaceState({ ...history.state, openedCard }, "");
  };
}
