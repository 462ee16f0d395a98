import { deleteSession, readSession, writeSession } from "../../db/passes/sessions.ts";
import type { Providers } from "../registry.ts";

export const postgresSessionStore: Providers["session_store"] = ({ db }) => ({
  save: (jobId, saved) => writeSession(db, jobId, saved),
  load: (jobId) => readSession(db, jobId),
  drop: (jobId) => deleteSession(db, jobId),
});
