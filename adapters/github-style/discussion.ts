import { z } from "zod";
import type { Discussion, Feedback } from "../../core/ports/forge.ts";
import type { Connection } from "./connection.ts";
import { type Comment, login, text } from "./shapes.ts";

const verdicts: Partial<Record<string, Review["verdict"]>> = {
  APPROVED: "approve",
  CHANGES_REQUESTED: "changes",
  REQUEST_CHANGES: "changes",
  COMMENTED: "comment",
  COMMENT: "comment",
  DISMISSED: "dismissed",
};

export interface Review {
  id: number;
  author: string;
  body: string;
  url: string;
  /** `unsent` is a draft, which a member's token shows too, or a mere request for a review. */
  verdict: "approve" | "changes" | "comment" | "dismissed" | "unsent";
  /** Null where the server does not say. */
  lineComments: number | null;
}

const reviewShape: z.ZodType<Review> = z
  .object({
    id: z.number(),
    user: login,
    body: text,
    html_url: text,
    state: z.string(),
    dismissed: z.boolean().optional(),
    comments_count: z.int().optional(),
  })
  .transform(({ id, user, body, html_url, state, dismissed, comments_count }) => ({
    id,
    author: user,
    body,
    url: html_url,
    // Gitea also marks as dismissed a verdict that its author has replaced.
    verdict: dismissed && verdicts[state] ? "dismissed" : (verdicts[state] ?? "unsent"),
    lineComments: comments_count ?? null,
  }));

export type LineComment = Comment & { path: string; line: number | null; diff_hunk: string };

async function byWriters<T>({ mayWrite }: Connection, all: T[], authorOf: (it: T) => string): Promise<T[]> {
  const kept: T[] = [];
  for (const it of all) if (await mayWrite(authorOf(it))) kept.push(it);
  return kept;
}

export const reviewsOf = ({ rest }: Connection, number: number): Promise<Review[]> =>
  rest.list(`/pulls/${number}/reviews`, reviewShape);

/** Where each person with write access stands now. A mere comment changes nobody's verdict. */
export async function standings(
  connection: Connection,
  reviews: Review[],
): Promise<Omit<Discussion, "feedback">> {
  const judging = reviews.filter(({ verdict }) => verdict !== "comment" && verdict !== "unsent");
  const latest = new Map(
    (await byWriters(connection, judging, (it) => it.author)).map((it) => [it.author, it.verdict]),
  );
  const who = (verdict: Review["verdict"]): string[] =>
    [...latest.keys()].filter((author) => latest.get(author) === verdict).sort();
  return { approvedBy: who("approve"), changesRequestedBy: who("changes") };
}

export async function discussionOf(
  connection: Connection,
  said: { reviews: Review[]; onLines: LineComment[]; comments: Comment[] },
): Promise<Discussion> {
  const remark = (
    kind: string,
    { id, user, body, html_url }: Pick<Comment, "id" | "user" | "body" | "html_url">,
    place: string | null,
  ): Feedback => ({
    id: `${kind} ${id}`,
    author: user,
    place,
    url: html_url,
    text: body,
    requestsChanges: false,
  });
  const all: Feedback[] = [
    // What goes with an approval asks for nothing.
    ...said.reviews
      .filter(({ verdict, body }) => verdict === "changes" || (verdict === "comment" && body.trim() !== ""))
      .map((review) => ({
        ...remark("review", { ...review, user: review.author, html_url: review.url }, null),
        requestsChanges: review.verdict === "changes",
      })),
    ...said.onLines.map((it) => ({
      ...remark("line", it, it.line ? `${it.path}, line ${it.line}` : it.path),
      hunk: it.diff_hunk,
    })),
    ...said.comments.map((it) => remark("comment", it, null)),
  ];
  return {
    feedback: await byWriters(connection, all, (it) => it.author),
    ...(await standings(connection, said.reviews)),
  };
}
