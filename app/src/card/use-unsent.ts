import { type Comments, useComments } from "../diff/use-comments.ts";
import { type Message, useMessage } from "../thread/use-message.ts";
import { useDraft } from "../ui/forms/use-draft.ts";
import { counted } from "./counted.ts";
import type { JobRef } from "./job-ref.ts";

export interface Unsent {
  note: string;
  setNote(note: string): void;
  comments: Comments;
  /** What is in the thread's box. */
  message: Message;
  /** A warning for options that would send none of these. Empty if there are none. */
  warning: string;
}

/** What this browser has written for one job's agent, and not sent yet. */
export function useUnsent(of: JobRef): Unsent {
  const [note, setNote] = useDraft(`${of.project}:${of.card}:${of.job}:note`);
  const comments = useComments(of);
  const count = comments.all.length;
  const message = useMessage(of.project, of.card);
  const things = [
    note.trim() && "a note",
    count > 0 && counted(count, "line comment"),
    !message.isEmpty && "an unsent message",
  ].filter(Boolean);
  const warning = things.length > 0 ? `You have ${things.join(" and ")} that the agent has not seen.` : "";
  return { note, setNote, comments, message, warning };
}
