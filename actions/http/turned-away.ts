import type { MiddlewareHandler } from "hono";
import { Refusal } from "../../core/contracts/refusal.ts";
import { recordAudit } from "../../db/audit.ts";
import type { Facilities } from "../action.ts";
import { clientAddress } from "./client-address.ts";

const WINDOW_MS = 15 * 60_000;
const ENTRIES_A_WINDOW = 100;
const MESSAGE_LENGTH = 200;

/** In the audit log, in place of a login that nobody has. What was typed there may be a password. */
export const STRANGER = "(unknown)";

/** A refusal of somebody who has not shown who they are. */
export class TurnedAway extends Refusal {}

/** Anybody can cause these, so repeats and floods are left out of the audit log. */
export function auditTurnedAway({ db, proxies }: Facilities): MiddlewareHandler {
  const recorded = new Set<string>();
  let since = 0;
  return async (c, next) => {
    await next();
    if (!(c.error instanceof TurnedAway)) return;
    if (Date.now() - since > WINDOW_MS) {
      recorded.clear();
      since = Date.now();
    }
    const address = clientAddress(c, proxies);
    const refusal = c.error.message.slice(0, MESSAGE_LENGTH);
    const key = `${address} ${refusal}`;
    if (recorded.has(key) || recorded.size >= ENTRIES_A_WINDOW) return;
    recorded.add(key);
    await recordAudit(db, { person: STRANGER, action: "request", input: { address }, refusal });
  };
}
