import { type Comments, useComments } from "../diff/use-comments.ts";
import { useDraft } from "../ui/forms/use-draft.ts";
import { counted } from "./counted.ts";
import type { JobRef } from "./job-ref.ts";

export interface Unsent {
  note: string;
  setNote(note: string): void;
  comments: Comments;
  /** A warning for options that would not send the note and the comments. Empty if there are none. */
  warning: string;
}

/** What this browser has written for one job's agent, and not sent yet. */
export function useUnsent(of: JobRef): Unsent {
  const [note, setNote] = useDraft(`${of.project}:${of.card}:${of.job}:note`);
  const comments = useComments(of);
  const count = comments.all.length;
  const things = [note.trim() && "a note", count > 0 && counted(count, "line comment")].filter(Boolean);
  const warning = things.length > 0 ? `You have ${things.join(" and ")} that the agent has not seen.` : "";
  return { note, setNote, comments, warning };
}
