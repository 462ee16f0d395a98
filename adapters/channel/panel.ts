import type { Channel, Notifier } from "../../core/ports/channel.ts";
import { dropNotice, postNotice } from "../../db/notices/notices.ts";
import type { Installation } from "../registry.ts";

// The panel shows both in its inbox.

export const panelChannel = ({ db }: Installation): Channel => ({
  ask: (wait) => postNotice(db, "wait", wait),
  withdraw: (jobId) => dropNotice(db, "wait", jobId),
});

export const panelNotifier = ({ db }: Installation): Notifier => ({
  notify: (ending) => postNotice(db, "ended", ending),
});
