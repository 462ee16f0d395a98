import { useMemo } from "react";
import type { JobRef } from "../card/job-ref.ts";
import { readDraft, writeDraft } from "../ui/forms/drafts.ts";
import { useDraft } from "../ui/forms/use-draft.ts";
import { idOf, type LineComment, parseComments } from "./comments.ts";

export interface Comments {
  all: LineComment[];
  /** A line has one comment. Saving it without text deletes it. */
  save(comment: LineComment): void;
  /** Forgets these, unless they have been edited since. */
  forget(sent: LineComment[]): void;
}

/** The line comments that this browser has not sent yet. */
export function useComments({ project, card, job }: JobRef): Comments {
  const key = `${project}:${card}:${job}:comments`;
  const [stored] = useDraft(key);
  return useMemo(() => {
    function change(edit: (all: LineComment[]) => LineComment[]): void {
      const next = edit(parseComments(readDraft(key)?.text ?? "")).filter(({ text }) => text.trim() !== "");
      writeDraft(key, next.length > 0 ? JSON.stringify(next) : null, null);
    }
    return {
      all: parseComments(stored),
      save: (comment) => change((all) => [...all.filter((it) => idOf(it) !== idOf(comment)), comment]),
      forget: (sent) =>
        change((all) =>
          all.filter((it) => !sent.some((one) => idOf(one) === idOf(it) && one.text === it.text)),
        ),
    };
  }, [key, stored]);
}
