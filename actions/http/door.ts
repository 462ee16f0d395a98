import type { Context } from "hono";
import type { z } from "zod";
import type { Refusal } from "../../core/contracts/refusal.ts";
import { parseInput } from "../../core/formats/input.ts";
import { recordAudit } from "../../db/people/audit.ts";
import { dropExpiredSessions } from "../../db/people/passwords.ts";
import type { PanelServices } from "../action.ts";
import type { Budgets, Limiter } from "./attempts.ts";
import { clientAddress } from "./client-address.ts";
import { authLibrary } from "./sessions.ts";

/** What the routes for signing in do with one request. They set cookies, so they stand beside the catalog. */
export interface Door {
  address: string;
  read<T>(schema: z.ZodType<T>): Promise<T>;
  attempt(budgets: Budgets): () => void;
  forgive: Limiter["forgive"];
  record(person: string, action: string, details?: object): Promise<void>;
  /** Records a failure, and gives its refusal back for throwing. */
  failed(person: string, action: string, refusal: Refusal): Promise<Refusal>;
  setCookies(cookies: string[]): void;
  /** Starts a session for somebody who has shown a link. */
  admit(login: string, vouched?: boolean): Promise<void>;
}

export function doorFor(services: PanelServices, limiter: Limiter, c: Context): Door {
  const { db, proxies } = services;
  const address = clientAddress(c, proxies);
  const door: Door = {
    address,
    read: async (schema) =>
      parseInput(schema, await c.req.json().catch(() => null), "The form", "Correct it and send it again."),
    attempt: (budgets) => limiter.attempt(c, budgets),
    forgive: limiter.forgive,
    record: (person, action, details) =>
      recordAudit(db, { person, action, input: { ...details, address }, refusal: null }),
    async failed(person, action, refusal) {
      await recordAudit(db, { person, action, input: { address }, refusal: refusal.message });
      return refusal;
    },
    setCookies(cookies) {
      for (const cookie of cookies) c.header("Set-Cookie", cookie, { append: true });
    },
    async admit(login, vouched = false) {
      await dropExpiredSessions(db);
      door.setCookies(await (await authLibrary(services)).admit(login, vouched));
    },
  };
  return door;
}
