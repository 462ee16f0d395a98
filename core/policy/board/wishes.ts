import type { WishState } from "../../contracts/exchange.ts";

/** A wish can be marked as working once it is delivered, after a No, or when one of its cards will never be delivered. */
export function canBeAccepted(wish: {
  state: WishState;
  answeredBy: string | null;
  lost: number[];
}): boolean {
  const { state, answeredBy, lost } = wish;
  if (state === "accepted" || state === "dropped") return false;
  return state === "delivered" || state === "faulty" || answeredBy !== null || lost.length > 0;
}
