import { type Picture, type Screen, screenNames } from "../../core/contracts/boxes/pictures.ts";
import type { EffectOf } from "../../core/contracts/jobs/effect.ts";
import type { PageVisit, Showing } from "../../core/contracts/pages.ts";
import { clipped, inert, storable } from "../../core/formats/text.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { keepPicture } from "../../db/jobs/pictures.ts";
import { keyOf } from "../effects/commands.ts";
import type { EffectContext } from "../effects/handler.ts";
import { serversOf } from "../previews/server.ts";
import { knownSecrets } from "../services.ts";
import { sizeOf } from "./bitmap.ts";

const ERROR_UNITS = 600;

export interface Taken extends Omit<Showing, "problem"> {
  /** How far it got before the server ended, if that did. */
  reached: "nothing" | "some pages" | "the end";
}

export const notTaken = (why: string): string => `the preview's pictures could not be taken: ${why}`;

async function keepVisit(
  { db, job, open }: EffectContext,
  at: { path: string; screen: Screen; name: string },
  picture: Exclude<Picture, { end: "no_browser" }>,
  clean: (text: string) => string,
): Promise<PageVisit> {
  const { path, screen, name } = at;
  const visit = {
    path,
    screen,
    status: picture.status,
    errors: picture.errors.map((error) => clean(error)),
    picture: null,
  };
  if (picture.end === "unloaded") return { ...visit, reason: clean(picture.reason) };
  const { text, cut, moving } = picture;
  const png = Buffer.from(picture.png, "base64");
  const size = sizeOf(png);
  if (!size) return { ...visit, reason: "the browser gave no usable picture" };
  const file = await keepPicture(db, { jobId: job.id, key: open.key }, name, png);
  return { ...visit, picture: { file, ...size, text, cut, moving }, reason: null };
}

/** Waits for the effect's server, and keeps a picture of each page on each screen. */
export async function takePictures(
  context: EffectContext,
  { box, of, clock }: EffectOf<"preview">,
  signal: AbortSignal,
): Promise<Taken> {
  const [servers, key] = [serversOf(context.box), keyOf(context)];
  const visits: PageVisit[] = [];
  const until = (reached: Taken["reached"], why?: string): Taken => ({
    visits,
    reached,
    untaken: why ? notTaken(why) : null,
  });
  if ((await servers.answering(box, key, signal)) === null) return until("nothing");

  const secrets = await knownSecrets(context);
  const clean = (text: string, units = ERROR_UNITS): string =>
    storable(clipped(redact(inert(text), secrets), units));
  for (const [index, path] of [...new Set(context.job.pin.manifest.preview?.pages)].entries()) {
    if (!servers.picture) return until("the end", "this kind of box has no browser.\nUse container boxes.");
    let picture: Picture | null = null;
    for (const screen of screenNames) {
      // A page that has hung once is not waited for again.
      if (picture?.end !== "unloaded")
        picture = await servers.picture(box, key, { path, screen, clock }, signal);
      if (!picture) return until("some pages");
      if (picture.end === "no_browser") return until("the end", clean(picture.reason, 4 * ERROR_UNITS));
      const name = `page-${index + 1}-${screen}-${of === "base" ? "before" : "after"}`;
      visits.push(await keepVisit(context, { path, screen, name }, picture, clean));
    }
  }
  return until("the end");
}
