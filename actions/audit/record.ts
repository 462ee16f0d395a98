import type { Refusal } from "../../core/contracts/refusal.ts";
import { type Names, recordAudit } from "../../db/people/audit.ts";
import type { Action, Call } from "../action.ts";
import { namesIn, namesOfMade } from "./names.ts";

/** Input that was not understood may hold a secret anywhere, and so may the refusal that quotes it. */
const NOT_VALID = "The input was not valid.";

/** The ways in which a call can end. Each writes its entry, if the audit log is to have one. */
interface Entry {
  done(output: unknown): Promise<void>;
  /** For lack of the role or the scope. */
  forbidden(refusal: Refusal): Promise<void>;
  refused(refusal: Refusal): Promise<void>;
}

/** Looks up the names before the action runs, since it may rename or remove what they name. */
export async function beginEntry(call: Call, name: string, action: Action, given: unknown): Promise<Entry> {
  const { db, person } = call;
  const parsed = action.audit && action.input.safeParse(given);
  const input = (parsed?.success && action.audit?.(parsed.data)) || {};
  const before = parsed?.success
    ? { ...(await namesIn(db, input)), ...(await action.names?.(call, parsed.data)) }
    : {};
  const record = (refusal: string | null, names: Names = before): Promise<void> =>
    recordAudit(db, {
      person: person.login,
      token: person.token,
      channel: person.channel,
      action: name,
      input,
      names,
      refusal,
    });
  return {
    async done(output) {
      if (action.audit && !action.quiet)
        await record(null, {
          ...(await namesOfMade(db, input, output)),
          ...before,
          ...action.made?.(output),
        });
    },
    async forbidden({ message }) {
      // A browser reads on its own, as when its person's role changes while a page is open.
      if (action.audit || person.token) await record(message);
    },
    async refused({ message }) {
      if (parsed) await record(parsed.success ? message : NOT_VALID);
    },
  };
}
