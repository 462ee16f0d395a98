import { type ClipboardEvent, type ReactNode, type SubmitEvent, useId, useState } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { Dialog, FormEnd } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";

interface Props {
  /** The one that is replaced. Empty for a new one. */
  name: string;
  onSaved(warning: string | null): void;
  onClose(): void;
}

/** Unlike a ticket, what is typed here is kept nowhere in the browser. */
export function CredentialForm({ name: replaced, onSaved, onClose }: Props): ReactNode {
  const usual = useLive("credential.names", {}, () => false).data ?? [];
  const list = useId();
  const [name, setName] = useState(replaced);
  const [value, setValue] = useState("");
  const { busy, refusal, attempt } = useAttempt();

  /** A field of one line would drop the line breaks of a private key. */
  function paste(event: ClipboardEvent): void {
    const text = event.clipboardData.getData("text").trim();
    if (!text.includes("\n")) return;
    event.preventDefault();
    setValue(text);
  }

  function save(event: SubmitEvent): void {
    event.preventDefault();
    attempt(async () => {
      onSaved((await call("credential.set", { name: name.trim(), value })).warning);
      onClose();
    });
  }

  return (
    <Dialog title={replaced ? `Replace ${replaced}` : "Add a credential"} onClose={onClose}>
      <form onSubmit={save} className="space-y-3">
        {!replaced && (
          <Field
            label="Name"
            hint="That of the variable which carries it"
            required
            list={list}
            placeholder="ANTHROPIC_API_KEY"
            autoComplete="off"
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        )}
        <datalist id={list}>
          {usual.map((it) => (
            <option key={it} value={it} />
          ))}
        </datalist>
        <Field
          label="Value"
          hint="A key, a token, or a pasted private key. It is never shown again."
          required
          type="password"
          autoComplete="new-password"
          value={value}
          onPaste={paste}
          onChange={({ target }) => setValue(target.value)}
        />
        <FormEnd submit="Save" busy={busy} refusal={refusal} onCancel={onClose} />
      </form>
    </Dialog>
  );
}
