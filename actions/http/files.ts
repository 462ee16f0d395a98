import { Hono } from "hono";
import { hasRole } from "../../core/contracts/people.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { safeName } from "../../core/formats/attachments.ts";
import { isInlineType } from "../../core/formats/inline-types.ts";
import { WHY_WITHHELD } from "../../core/formats/left-out.ts";
import { readKeptFile } from "../../db/jobs/kept-files.ts";
import type { PanelServices } from "../action.ts";
import { authenticate } from "./sessions.ts";

/** Should a browser ever take a file for a page, that page has an origin of its own, and can load and run nothing. */
const POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

/** RFC 6266: a name in ASCII for old clients, and the real one. */
function namesOf(path: string): string {
  const name = safeName(path);
  const encoded = encodeURIComponent(name).replaceAll("(", "%28").replaceAll(")", "%29");
  return `filename="${name.replace(/[^ -~]/gu, "_")}"; filename*=UTF-8''${encoded}`;
}

/** Serves what boxes have written. That is the agent's work, under the panel's origin, so only a picture is shown. */
export function fileRoutes(services: PanelServices): Hono {
  return new Hono().get("/api/v1/files/:id", async (c) => {
    const person = await authenticate(services, c);
    const id = c.req.param("id");
    const file = /^\d{1,15}$/.test(id) ? await readKeptFile(services.db, Number(id)) : null;
    if (!file)
      throw new Refusal(
        "not_found",
        "There is no such file, or it is no longer kept.",
        "The card shows which of its files are kept.",
      );
    if (!hasRole(person, file.role))
      throw new Refusal("forbidden", WHY_WITHHELD, "Ask an admin for that role.");
    const inline = isInlineType(file.imageType) ? file.imageType : null;
    return c.body(file.data as Uint8Array<ArrayBuffer>, 200, {
      "Content-Type": inline ?? "application/octet-stream",
      "Content-Disposition": `${inline ? "inline" : "attachment"}; ${namesOf(file.path)}`,
      "Content-Security-Policy": POLICY,
      "X-Content-Type-Options": "nosniff",
      "Cache-Control": "private, no-store",
    });
  });
}
