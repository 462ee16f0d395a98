import { call } from "../api/call.ts";
import { type Files, useFiles } from "../attachments/use-files.ts";
import { readDraft } from "../ui/forms/drafts.ts";
import { useDraft } from "../ui/forms/use-draft.ts";

export interface Message {
  /** Names the draft, which is the same in the thread's box and in the answer to a question. */
  key: string;
  text: string;
  setText(text: string | null): void;
  files: Files;
  isEmpty: boolean;
  /** Adds the text and the files to the thread. */
  send(): Promise<void>;
  /** Adds only the files, for an answer that takes the text as its note. */
  sendFiles(): Promise<void>;
}

/** What this browser has written for a card's thread, and not sent yet. It outlasts the card's jobs. */
export function useMessage(project: string, card: number): Message {
  const key = `${project}:${card}:message`;
  const [text, setText, { requestKey }] = useDraft(key);
  const files = useFiles(`${key}:files`);

  async function say(words: string, keys: (string | undefined)[]): Promise<void> {
    const attachments = await files.uploads();
    await call("card.say", { project, card, text: words, attachments, key: keys.join("_") });
    files.forget(files.all);
  }

  return {
    ...{ key, text, setText, files },
    isEmpty: text.trim() === "" && files.all.length === 0,
    async send() {
      await say(text, [requestKey, files.requestKey]);
      // Whatever was typed while it was on its way stays.
      const now = readDraft(key)?.text ?? "";
      setText(now.startsWith(text) ? now.slice(text.length).trimStart() : now);
    },
    async sendFiles() {
      if (files.all.length > 0) await say("", [files.requestKey]);
    },
  };
}
