import type { ReactNode, SubmitEvent } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Refused } from "../ui/states.tsx";
import { TicketFields, useTicketDraft } from "./ticket-fields.tsx";

interface Props {
  project: string;
  onChange(): void;
  onClose(): void;
}

export function NewCard({ project, onChange, onClose }: Props): ReactNode {
  const draft = useTicketDraft(`${project}:new`);
  const { busy, refusal, attempt } = useAttempt(onChange);

  function create(event: SubmitEvent): void {
    event.preventDefault();
    const todo = event.nativeEvent.submitter?.getAttribute("value") === "todo";
    attempt(async () => {
      await call("card.create", { project, title: draft.title, body: draft.body, todo });
      draft.forget();
      onClose();
    });
  }

  // Enter presses the first submit button, which should not be the one that starts spending.
  return (
    <Dialog wide title={`New card in ${project}`} onClose={onClose}>
      <form onSubmit={create} className="space-y-3">
        <TicketFields draft={draft} />
        <Refused refusal={refusal} />
        <div className="flex flex-wrap justify-end gap-2 pt-1">
          <Button onClick={onClose}>Close</Button>
          <Button type="submit" disabled={busy}>
            Add to Backlog
          </Button>
          <Button type="submit" value="todo" look="primary" disabled={busy}>
            Add to To do
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
