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
      const digest = createHash("sha256").update(text).digest("hex");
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

    async others(number: number | string): Promise<Comment[]> {
      // The server is read first, so that a comment that the factory posts meanwhile is known as its own.
      const all = await comments(number);
      const ours = await commentsUnder(db, project.name, prefix(number));
      const isOurs = (comment: Comment): boolean =>
        ours.some((own) =>
          own.commentId === null ? carries(own, comment) : own.commentId === String(comment.id),
        );
      return all.filter((comment) => !isOurs(comment));
    },
  };
}
