import type { ReactNode, SubmitEvent } from "react";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Refused } from "../ui/states.tsx";
import { TicketFields, useTicketDraft } from "./ticket-fields.tsx";

interface Props {
  card: CardDetail;
  onChange(): void;
  onClose(): void;
}

export function EditTicket({ card, onChange, onClose }: Props): ReactNode {
  const { project, id, job } = card;
  const draft = useTicketDraft(`${project}:${id}`, card);
  const { busy, refusal, attempt } = useAttempt(onChange);

  function leave(): void {
    draft.forget();
    onClose();
  }

  function save(event: SubmitEvent): void {
    event.preventDefault();
    attempt(() => call("card.edit", { project, card: id, title: draft.title, body: draft.body }).then(leave));
  }

  return (
    <Dialog wide title={`Edit #${id}`} onClose={onClose}>
      <form onSubmit={save} className="space-y-3">
        <TicketFields draft={draft} />
        {job && !job.outcome && <p className="text-muted">The job sees the change at its next resume.</p>}
        <Refused refusal={refusal} />
        <div className="flex justify-end gap-2 pt-1">
          <Button onClick={leave}>Discard changes</Button>
          <Button type="submit" look="primary" disabled={busy}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
