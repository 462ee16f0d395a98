import { type ReactNode, useCallback } from "react";
import { AttachZone } from "../attachments/attach-zone.tsx";
import { TextField } from "../ui/forms/field.tsx";
import type { Message } from "./use-message.ts";

export const focusMessage = (key: string): void =>
  document.querySelector<HTMLElement>(`[data-message="${key}"]`)?.focus();

interface Props {
  message: Message;
  /** The text's name in the action's input. */
  name: string;
  label: string;
  hint: string;
  /** The sizes of the attachments that the card has already. */
  kept?: number[];
  onSend(): void;
}

export function MessageField({ message, hint, kept, onSend, ...field }: Props): ReactNode {
  const { key, text, setText, files } = message;
  // A question moves the box from the thread to the wait, and its answer moves it back. Whoever is typing goes along.
  const handOnFocus = useCallback(
    (box: HTMLTextAreaElement) => () => {
      if (document.activeElement === box && box.value !== "") queueMicrotask(() => focusMessage(key));
    },
    [key],
  );
  return (
    <AttachZone files={files} kept={kept}>
      <TextField
        {...field}
        ref={handOnFocus}
        data-message={key}
        hint={`${hint} Ctrl+Enter sends it.`}
        value={text}
        onChange={setText}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && onSend()}
        className="field field-sizing-content max-h-96 min-h-20"
      />
    </AttachZone>
  );
}
