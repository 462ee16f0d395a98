import type { KeyboardEvent, ReactNode } from "react";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Prose } from "../ui/text.tsx";

interface Props {
  /** Such as "line 3 of a.ts". */
  about: string;
  text: string;
  editing: boolean;
  onEdit(): void;
  onText(text: string): void;
  onDone(): void;
}

/** A comment under its line. Every keystroke is kept, so there is no way to lose one by leaving. */
export function CommentBox({ about, text, editing, onEdit, onText, onDone }: Props): ReactNode {
  function pressed(event: KeyboardEvent): void {
    const ends = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
    if (!ends || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onDone();
  }

  function remove(): void {
    onText("");
    onDone();
  }

  return (
    <div className="border-y bg-sunken p-2 font-sans text-sm sm:pl-22">
      {editing ? (
        <div className="max-w-2xl space-y-2">
          <textarea
            aria-label={`Your comment on ${about}`}
            placeholder="What should the agent change here?"
            value={text}
            onChange={({ target }) => onText(target.value)}
            onKeyDown={pressed}
            className="field field-sizing-content max-h-64 min-h-16 scroll-mt-8 scroll-mb-32"
          />
          <div className="flex justify-end gap-2">
            <Button onClick={remove}>{text ? "Delete" : "Cancel"}</Button>
            <Button look="primary" onClick={onDone}>
              Done
            </Button>
          </div>
        </div>
      ) : (
        <div className="box flex max-w-2xl flex-wrap items-center gap-x-2 py-1.5 pr-1.5 pl-3">
          <Prose className="min-w-0 grow basis-48">{text}</Prose>
          <Badge tone="warn">Not sent</Badge>
          <Button look="quiet" aria-label={`Edit the comment on ${about}`} onClick={onEdit}>
            Edit
          </Button>
        </div>
      )}
    </div>
  );
}
