import type { ReactNode } from "react";
import type { Ticket } from "../../../core/contracts/card.ts";
import { useDraft } from "../ui/use-draft.ts";
import { Findings } from "./findings.tsx";

const EXAMPLE = "What should change, and why?\n\n## Acceptance criteria\n\n- Shipping is free from $50 on";

interface TicketDraft extends Ticket {
  setTitle(title: string): void;
  setBody(body: string): void;
  forget(): void;
}

export function useTicketDraft(key: string, initial?: Ticket): TicketDraft {
  const [title, setTitle] = useDraft(`${key}:title`, initial?.title);
  const [body, setBody] = useDraft(`${key}:body`, initial?.body);
  function forget(): void {
    setTitle(null);
    setBody(null);
  }
  return { title, body, setTitle, setBody, forget };
}

export function TicketFields({ draft }: { draft: TicketDraft }): ReactNode {
  return (
    <>
      <label className="block font-medium">
        Title
        <input
          required
          value={draft.title}
          onChange={({ target }) => draft.setTitle(target.value)}
          className="field mt-1"
        />
      </label>
      <label className="block font-medium">
        Ticket <span className="font-normal text-muted">in Markdown</span>
        <textarea
          rows={9}
          value={draft.body}
          placeholder={EXAMPLE}
          onChange={({ target }) => draft.setBody(target.value)}
          className="field mt-1 font-mono"
        />
      </label>
      <Findings body={draft.body} />
    </>
  );
}
