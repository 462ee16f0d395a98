import type { Caller } from "../core/contracts/people.ts";
import { Refusal } from "../core/contracts/refusal.ts";

/** `what` is the subject of a sentence. */
export function requireScope({ scopes, door }: Caller, scope: "write" | "release", what: string): void {
  if (scopes.includes(scope)) return;
  if (door === "browser")
    throw new Refusal("sign_in_again", `${what} takes signing in again.`, "Give your password once more.");
  throw new Refusal(
    "forbidden",
    `${what} takes a token with the ${scope} scope, which this one lacks.`,
    "Do it in the panel, or make such a token there under Settings, API tokens.",
  );
}
