import type { ReactNode } from "react";
import type { Ticket } from "../../../core/contracts/card.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { asRefusal, call } from "../api/call.ts";
import { Dialog } from "../ui/dialog.tsx";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { partNames, TicketFields, useTicketDraft } from "./ticket-fields.tsx";

interface Props {
  card: CardDetail;
  onChange(): void;
  onClose(): void;
}

export function EditTicket({ card, onChange, onClose }: Props): ReactNode {
  const { project, id, job } = card;
  const draft = useTicketDraft(`${project}:${id}`, card);
  const settled = Object.values(draft.parts).every(({ theirs }) => theirs === null);
  const isSettled = ({ code, hints }: Refusal): boolean =>
    settled && code === "conflict" && Boolean(hints.fields);

  function leave(): void {
    draft.forget();
    onClose();
  }

  async function save(): Promise<void> {
    const edit: Partial<Ticket> = {};
    for (const name of ["title", "body"] as const) {
      const { edited, text, theirs } = draft.parts[name];
      if (theirs !== null)
        throw new Refusal(
          "conflict",
          `The ${partNames[name]} has changed.`,
          "Keep your edit or drop it, below.",
        ).at(name);
      if (edited) edit[name] = text;
    }
    // Sending this version is safe: an edit that began from other text was refused above.
    await call("card.edit", { project, card: id, version: card.version, ...edit }).catch((error) => {
      if (asRefusal(error).code !== "conflict") throw error;
      throw new Refusal(
        "conflict",
        "Somebody else has just changed this card.",
        "Nothing was saved. Your text is kept.",
      );
    });
    leave();
  }

  return (
    <Dialog wide title={`Edit #${id}`} onClose={onClose}>
      <ActionForm
        compact
        submit="Save"
        cancel="Discard changes"
        send={save}
        after={onChange}
        isSettled={isSettled}
        onCancel={leave}
      >
        <TicketFields project={project} draft={draft} />
        {job && !job.outcome && <p className="text-muted">The job sees the change at its next resume.</p>}
      </ActionForm>
    </Dialog>
  );
}
