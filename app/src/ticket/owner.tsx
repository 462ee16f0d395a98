import { User } from "lucide-react";
import { type ReactNode, type SubmitEvent, useId, useState } from "react";
import type { CardView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { asRefusal, call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { changesAccess, useLive } from "../api/use-live.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog, FormEnd } from "../ui/dialog.tsx";
import { Field, SelectField } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";

interface Props {
  card: CardView;
  onChange(): void;
}

function ChangeOwner({ card, onChange, onClose }: Props & { onClose(): void }): ReactNode {
  const [owner, setOwner] = useState(card.owner ?? "");
  const [from, setFrom] = useState(card.owner);
  const known = useLive("card.owners", {}, changesAccess).data ?? [];
  const logins = [...new Set([...known, ...(card.owner ? [card.owner] : [])])].sort();
  const { busy, refusal, attempt } = useAttempt(onChange);
  const list = useId();
  const field = {
    name: "owner",
    label: "Owner",
    value: owner,
    onChange: ({ target }: { target: { value: string } }) => setOwner(target.value),
  };
  const options = logins.map((login) => <option key={login}>{login}</option>);

  function save(event: SubmitEvent): void {
    event.preventDefault();
    const at = { project: card.project, card: card.id };
    attempt(() =>
      call("card.assign", { ...at, owner: owner.trim() || null, from }).then(onClose, async (error) => {
        // The refusal names the present owner, so saving again knowingly replaces that owner.
        if (asRefusal(error).code === "conflict") setFrom((await call("card.show", at)).owner);
        throw error;
      }),
    );
  }

  return (
    <Dialog title={`Who looks after #${card.id}?`} onClose={onClose}>
      <Form refusal={refusal} onSubmit={save} className="space-y-3">
        {card.url ? (
          <>
            <Field
              {...field}
              list={list}
              autoComplete="off"
              autoCapitalize="none"
              hint="A login here or on the forge. Leave it empty for nobody."
            />
            <datalist id={list}>{options}</datalist>
          </>
        ) : (
          <SelectField {...field}>
            <option value="">Nobody</option>
            {options}
          </SelectField>
        )}
        <FormEnd submit="Save" busy={busy} refusal={refusal} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}

export function Owner({ card, onChange }: Props): ReactNode {
  const [changing, setChanging] = useState(false);
  return (
    <div className="flex items-center gap-1">
      <User size={14} />
      {card.owner ? `Owner: ${inert(card.owner)}` : "No owner"}
      {useMay()("operator") && (
        <Button look="quiet" aria-label="Change the owner" onClick={() => setChanging(true)}>
          <span className="underline underline-offset-2">Change</span>
        </Button>
      )}
      {changing && <ChangeOwner card={card} onChange={onChange} onClose={() => setChanging(false)} />}
    </div>
  );
}
