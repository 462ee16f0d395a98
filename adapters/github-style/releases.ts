import { z } from "zod";
import type { ReleaseDraft } from "../../core/ports/forge.ts";
import { hasStatus, nullOn } from "./refusals.ts";
import { part, type Rest } from "./rest.ts";

const releaseShape = z.object({ tag_name: z.string(), html_url: z.string() });

async function findRelease(rest: Rest, tag: string): Promise<z.infer<typeof releaseShape> | undefined> {
  const published = await rest.get(`/releases/tags/${part(tag)}`, releaseShape).catch(nullOn(404));
  // GitHub shows a draft only in the list, and would make a second release beside it.
  const newest = () => rest.get("/releases", releaseShape.array(), rest.api.fullPage);
  return published ?? (await newest()).find(({ tag_name }) => tag_name === tag);
}

/** `more` has the fields that only this provider takes. */
export async function publishRelease(
  rest: Rest,
  draft: ReleaseDraft,
  more?: object,
): Promise<{ url: string }> {
  const { tag, commit, body, prerelease } = draft;
  // The commit counts only if the tag was deleted a moment ago. Without it, the server would tag its default branch.
  const fields = { tag_name: tag, target_commitish: commit, name: tag, body, prerelease, ...more };
  const create = () =>
    rest.send("POST", "/releases", fields, releaseShape).catch(async (error) => {
      // Somebody else may have been quicker, such as a workflow that the tag has started.
      const theirs = hasStatus(error, 409, 422) && (await findRelease(rest, tag));
      return theirs || Promise.reject(error);
    });
  return { url: ((await findRelease(rest, tag)) ?? (await create())).html_url };
}
