import type { WishState } from "../../contracts/exchange.ts";

/** Once it is delivered, at any time after a No, and when a lost card means that it never will be delivered whole. */
export function canBeAccepted(wish: {
  state: WishState;
  answeredBy: string | null;
  lost: number[];
}): boolean {
  const { state, answeredBy, lost } = wish;
  if (state === "accepted" || state === "dropped") return false;
  return state === "delivered" || state === "faulty" || answeredBy !== null || lost.length > 0;
}
