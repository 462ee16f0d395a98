import { z } from "zod";
import type { LineComment } from "../github-style/discussion.ts";
import type { LineDialect } from "../github-style/line-comments.ts";
import type { Rest } from "../github-style/rest.ts";
import { commentShape, text } from "../github-style/shapes.ts";

const lineShape = commentShape.extend({
  pull_request_review_id: z.number().nullable(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  diff_hunk: text,
  line: z.int().nullish(),
  original_line: z.int().nullish(),
});

export const githubLines = (rest: Rest): LineDialect<z.infer<typeof lineShape> & LineComment> => ({
  async list(number, reviews) {
    const sent = new Set<number | null>([null, ...reviews.map(({ id }) => id)]);
    return (await rest.list(`/pulls/${number}/comments`, lineShape))
      .filter((it) => sent.has(it.pull_request_review_id))
      .map((it) => ({ ...it, line: it.line ?? it.original_line ?? null }));
  },

  async post(number, body, { commit, path, line }) {
    await rest.send("POST", `/pulls/${number}/comments`, {
      body,
      commit_id: commit,
      path,
      line,
      side: "RIGHT",
    });
    return true;
  },

  // Only the first comment of a thread takes replies.
  async reply(number, body, { id, in_reply_to_id }) {
    await rest.send("POST", `/pulls/${number}/comments/${in_reply_to_id ?? id}/replies`, { body });
    return true;
  },
});
