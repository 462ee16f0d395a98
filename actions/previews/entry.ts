import { Hono } from "hono";
import { landingPath, signInPath } from "../../core/formats/landing.ts";
import { entryLink, previewOrigin } from "../../core/formats/preview-address.ts";
import { findPreview } from "../../db/previews/previews.ts";
import { addLink } from "../../db/previews/visits.ts";
import type { PanelServices } from "../action.ts";
import { signedIn } from "../http/sessions.ts";

/** Where a preview sends a browser that it does not know. */
export const entryPath = (id: string, path: string): string =>
  `/previews/${id}?${new URLSearchParams({ path })}`;

/** Lets a signed-in person into a preview whose address somebody has shared. It starts nothing. */
export function previewEntryRoutes(services: PanelServices): Hono {
  const { db, previews } = services;
  return new Hono().get("/previews/:id{[0-9a-f]+}", async (c) => {
    const [id, path] = [c.req.param("id"), landingPath(c.req.query("path"))];
    c.header("Cache-Control", "no-store");
    const person = await signedIn(services, c);
    if (!person) return c.redirect(signInPath(entryPath(id, path)));
    if (!previews.url || !(await findPreview(db, { id }))) return c.redirect("/");
    return c.redirect(entryLink(previewOrigin(previews.url, id), await addLink(db, id, person), path));
  });
}
