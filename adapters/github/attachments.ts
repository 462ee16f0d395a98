import type { PostedFile, Posting } from "../../core/ports/attachments.ts";
import { nullOn } from "../github-style/refusals.ts";
import type { Rest } from "../github-style/rest.ts";
import { linksWith, openUpload, tokenHeader, UUID } from "../github-style/uploads.ts";

const PATH = new RegExp(`^/user-attachments/(?:assets/${UUID}|files/\\d+/([\\w.+%-]*\\w))`);

/**
 * In a private repository only a classic token opens an upload. For any other, GitHub still puts a signed link to an
 * image into the Markdown that it renders.
 */
async function signedLink(rest: Rest, url: string): Promise<string | null> {
  const { api } = rest;
  const asked = { text: `![](${url})`, mode: "gfm", context: api.place.slug };
  const html = await rest.exchange("POST", `${api.url}/markdown`, asked).catch(nullOn(403, 404));
  const link = /\ssrc="(https?:[^"]+[?;]jwt=[^"]+)"/.exec(String(html?.data))?.[1];
  return link?.replaceAll("&amp;", "&") ?? null;
}

function fileAt(rest: Rest, link: string): PostedFile[] {
  const { api } = rest;
  const address = URL.canParse(link) ? new URL(link) : null;
  const [path, name = null] = PATH.exec(address?.pathname ?? "") ?? [];
  if (!path || address?.host !== new URL(api.place.server).host) return [];
  const source = `${api.place.server}${path}`;

  const open: PostedFile["open"] = async (withToken, signal) => {
    const content = await openUpload(api, source, withToken ? await tokenHeader(api) : {}, signal);
    if (content || !withToken) return content;
    const signed = name === null && (await signedLink(rest, source));
    return openUpload(api, signed || source, {}, signal);
  };
  return [{ source, name, link, attachedAt: null, open }];
}

/** GitHub has no list of an issue's files, and does not say which repository an upload belongs to. */
export const githubAttachments = (rest: Rest, postings: Posting[]): PostedFile[][] =>
  postings.map(({ text }) => linksWith(/\/user-attachments\//, text).flatMap((link) => fileAt(rest, link)));
