import type { ReactNode, SubmitEvent } from "react";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Dialog, FormEnd } from "../ui/dialog.tsx";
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
        <FormEnd submit="Save" cancel="Discard changes" busy={busy} refusal={refusal} onCancel={leave} />
      </form>
    </Dialog>
  );
}
