import { z } from "zod";
import type { PostedFile, Posting } from "../../core/ports/attachments.ts";
import type { Rest } from "../github-style/rest.ts";
import { time } from "../github-style/shapes.ts";
import { linksWith, openUpload, tokenHeader, UUID } from "../github-style/uploads.ts";

const LINK = new RegExp(`(?:^|/)attachments/(${UUID})`);

const assetsShape = z
  .array(z.object({ uuid: z.string().regex(new RegExp(`^${UUID}$`)), name: z.string(), created_at: time }))
  .nullish()
  .transform((assets) => assets ?? []);
type Asset = z.infer<typeof assetsShape>[number];

/** The UUIDs that a text links to on this server, each with its link. */
async function linkedIn(rest: Rest, text: string): Promise<Map<string, string>> {
  const { server } = rest.api.place;
  const own = [new URL(server).host];
  const found = new Map<string, string>();
  for (const link of linksWith(LINK, text).filter((it) => URL.canParse(it, server))) {
    const { host, pathname } = new URL(link, server);
    // People may know the server by another name than the factory does.
    if (!own.includes(host) && own.length === 1)
      own.push(new URL((await rest.get("", z.object({ html_url: z.url() }))).html_url).host);
    const uuid = LINK.exec(pathname)?.[1];
    if (uuid && own.includes(host) && !found.has(uuid)) found.set(uuid, link);
  }
  return found;
}

export async function giteaAttachments(
  rest: Rest,
  reference: string | null,
  postings: Posting[],
): Promise<PostedFile[][]> {
  const { api } = rest;
  const commentsShape = z.array(z.object({ id: z.number(), assets: assetsShape }));
  const [ofIssue, comments] = await Promise.all([
    postings.some(({ place }) => place === "issue")
      ? rest.get(`/issues/${reference}/assets`, assetsShape)
      : [],
    postings.some(({ place }) => place && place !== "issue")
      ? rest.get(`/issues/${reference}/comments`, commentsShape)
      : [],
  ]);

  function assetsOf({ place }: Posting): Asset[] {
    if (place === "issue") return ofIssue;
    // On a pull request, an id also tells a comment from a review.
    const wanted = place?.comment.replace(/^comment /, "");
    return comments.find(({ id }) => String(id) === wanted)?.assets ?? [];
  }

  async function filesOf(posting: Posting): Promise<PostedFile[]> {
    const links = await linkedIn(rest, posting.text);
    const assets = new Map(assetsOf(posting).map((asset) => [asset.uuid, asset]));
    return [...new Set([...links.keys(), ...assets.keys()])].map((uuid) => ({
      source: `/attachments/${uuid}`,
      name: assets.get(uuid)?.name ?? null,
      link: links.get(uuid) ?? null,
      attachedAt: assets.get(uuid)?.created_at ?? null,
      open: async (withToken, signal) =>
        openUpload(
          api,
          `${api.place.server}/attachments/${uuid}`,
          withToken ? await tokenHeader(api) : {},
          signal,
        ),
    }));
  }

  return Promise.all(postings.map(filesOf));
}
