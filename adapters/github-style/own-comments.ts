import { createHash } from "node:crypto";
import {
  commentsUnder,
  type OwnComment,
  recordComment,
  reserveComment,
} from "../../db/providers/own-comments.ts";
import type { ProjectContext } from "../registry.ts";
import type { Connection } from "./connection.ts";
import { nullOn } from "./refusals.ts";
import { type Comment, commentShape } from "./shapes.ts";

const markOf = ({ nonce }: OwnComment): string => `<!-- beeverforge ${nonce} -->`;

/** A comment that quotes one of the factory's has the mark too, but not at its start. */
const carries = (own: OwnComment, { body }: Comment): boolean => body.startsWith(markOf(own));

/** Also true of what another installation wrote, or this one before the project was removed and added again. */
export const isMarked = ({ body }: Comment): boolean => /^<!-- beeverforge [\da-f]{24} -->/.test(body);

const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex");

/** The factory's comments on the issues, or on the pull requests, of one repository. */
export function ownComments(
  { db, project }: ProjectContext,
  { rest, comments }: Connection,
  on: "issue" | "pull",
) {
  const prefix = (number: number | string): string => `${on} ${number} `;
  return {
    async write(number: number | string, name: string, text: string): Promise<void> {
      const key = prefix(number) + name;
      const own = await reserveComment(db, project.name, key);
      const digest = digestOf(text);
      if (own.digest === digest) return;
      const body = { body: `${markOf(own)}\n${text}` };
      const id =
        own.commentId ?? (own.fresh ? null : (await comments(number)).find((it) => carries(own, it))?.id);
      let written = id
        ? await rest.send("PATCH", `/issues/comments/${id}`, body, commentShape).catch(nullOn(404))
        : null;
      if (!written) {
        // Somebody deleted the comment. Without its id, a retry after a lost reply looks for the new one by its mark.
        if (id) await recordComment(db, project.name, key, { commentId: null, digest: null });
        written = await rest.send("POST", `/issues/${number}/comments`, body, commentShape);
      }
      await recordComment(db, project.name, key, { commentId: String(written.id), digest });
    },

    /** For a comment that is never edited. `post` says whether the server took it, and `posted` lists where it would be. */
    async writeOnce(
      number: number,
      name: string,
      text: string,
      post: (body: string) => Promise<boolean>,
      posted: () => Promise<Comment[]>,
    ): Promise<boolean> {
      const key = prefix(number) + name;
      const own = await reserveComment(db, project.name, key);
      if (own.digest !== null) return true;
      const isThere = !own.fresh && (await posted()).some((it) => carries(own, it));
      if (!isThere && !(await post(`${markOf(own)}\n${text}`))) return false;
      await recordComment(db, project.name, key, { commentId: null, digest: digestOf(text) });
      return true;
    },

    /** Each of the factory's comments has the `key` that it was written under, which is empty if that is not known. */
    async read(number: number | string): Promise<(Comment & { key?: string })[]> {
      // The server is read first, so that a comment that the factory posts meanwhile is known as its own.
      const all = await comments(number);
      const ours = await commentsUnder(db, project.name, prefix(number));
      return all.map((comment) => {
        const own = ours.find((it) =>
          it.commentId === null ? carries(it, comment) : it.commentId === String(comment.id),
        );
        const key = own?.key.slice(prefix(number).length) ?? (isMarked(comment) ? "" : undefined);
        return { ...comment, key };
      });
    },
  };
}
