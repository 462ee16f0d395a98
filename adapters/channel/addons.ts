import type { Channel, Notifier } from "../../core/ports/channel.ts";
import { post } from "../../db/notices/recipients.ts";
import type { Installation } from "../registry.ts";

/** Stands for every add-on's channel and notifier, so that the worker never waits for one. */
export const addonRecipients = ({ db }: Installation): Channel & Notifier => ({
  ask: (wait) => post(db, { ask: wait }),
  withdraw: (jobId, answered) => post(db, { withdraw: jobId, answered }),
  notify: (ending) => post(db, { notify: ending }),
});
