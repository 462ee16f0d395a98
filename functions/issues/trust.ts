import type { Issue, IssueBoard } from "../../core/ports/tracker.ts";
import { type IssueRow, ticketHash } from "../../db/providers/issues.ts";

export type Trust = Partial<Pick<IssueRow, "vouchedHash" | "vouchedAt" | "doubt">>;

/** Whoever sets the label reads the rendered issue, which does not show HTML comments. */
export const withoutComments = (text: string): string => text.replace(/<!--.*?(?:-->|$)/gs, "");

const editedBy = (by: string): string =>
  `${by}, who has no write access, edited the ticket after it was labelled`;
const mayBeEdited = ({ author }: Issue): string =>
  `the ticket may have been edited after it was labelled, and its author ${author} has no write access`;

/** Whether the person who set the label at `at` saw the present text. `before` is the issue as last seen without the label. */
export async function trustAtLabel(
  board: IssueBoard,
  issue: Issue,
  at: number,
  before: IssueRow | null,
): Promise<Trust> {
  const hash = ticketHash(issue);
  const edit = await board.strangersEdit(issue, at);
  const untouched = before ? before.textHash === hash : issue.updatedAt <= at;
  const doubt = edit === "unknown" ? (untouched ? null : mayBeEdited(issue)) : edit && editedBy(edit.by);
  return { vouchedHash: doubt ? null : hash, vouchedAt: new Date(at), doubt };
}

/** Whether a ticket that is queued or running can still be trusted after an edit. */
export async function trustAfterEdit(board: IssueBoard, issue: Issue, row: IssueRow): Promise<Trust> {
  const hash = ticketHash(issue);
  if (hash === row.vouchedHash) return { doubt: null };
  if (hash === row.textHash && row.doubt) return {};
  const edit = await board.strangersEdit(issue, row.vouchedAt?.getTime() ?? 0);
  if (!edit) return { vouchedHash: hash, doubt: null };
  return { doubt: edit === "unknown" ? mayBeEdited(issue) : editedBy(edit.by) };
}
