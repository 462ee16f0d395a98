import { Readable } from "node:stream";
import { Hono } from "hono";
import { Refusal } from "../../core/contracts/refusal.ts";
import { openBundle } from "../../db/jobs/artifacts.ts";
import type { PanelServices } from "../action.ts";
import { WORK_ROLE } from "../cards/job-records.ts";
import { requireRole } from "../rights.ts";
import { authenticate } from "./sessions.ts";

/** Streams the bundle whose path `card.work` gives. If it is removed meanwhile, the response is cut. */
export function workRoutes(services: PanelServices): Hono {
  return new Hono().get("/api/v1/work/:job{[\\w-]+}/:commit{[0-9a-f]+}", async (c) => {
    requireRole(await authenticate(services, c), WORK_ROLE, "Downloading work");
    const bundle = await openBundle(services.db, c.req.param("job"), `work:${c.req.param("commit")}`);
    if (!bundle)
      throw new Refusal(
        "not_found",
        "There is no such work, or it is no longer kept.",
        "Download it from its card.",
      );
    return c.body(Readable.toWeb(Readable.from(bundle, { objectMode: false })) as ReadableStream, 200, {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": "attachment",
      "X-Content-Type-Options": "nosniff",
      "Cache-Control": "private, no-store",
    });
  });
}
