import { type ClipboardEvent, type ReactNode, useId, useState } from "react";
import { call } from "../api/call.ts";
import { useLive } from "../api/use-live.ts";
import { useReplaceQuestion } from "../people/use-replace-question.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { Field } from "../ui/forms/field.tsx";

interface Props {
  /** The one that is replaced, as it was listed. Left out for a new one. */
  replaced?: { name: string; updatedAt: string };
  onSaved(warning: string | null): void;
  onClose(): void;
}

/** Unlike a ticket, what is typed here is kept nowhere in the browser. */
export function CredentialForm({ replaced, onSaved, onClose }: Props): ReactNode {
  const usual = useLive("credential.names", {}).data ?? [];
  const list = useId();
  const [value, setValue] = useState("");
  const [send, question] = useReplaceQuestion();

  /** A field of one line would drop the line breaks of a private key. */
  function paste(event: ClipboardEvent): void {
    const text = event.clipboardData.getData("text").trim();
    if (!text.includes("\n")) return;
    event.preventDefault();
    setValue(text);
  }

  async function save(field: (name: string) => string): Promise<void> {
    const saved = await send(
      (agreed) =>
        call("credential.set", {
          name: (replaced?.name ?? field("name")).trim(),
          value,
          ...(!agreed && (replaced ? { version: replaced.updatedAt } : { replace: false })),
        }),
      "Replace its value",
      "That value would be lost, since nobody can read it back.",
    );
    if (!saved) return;
    onSaved(saved.warning);
    onClose();
  }

  return (
    <>
      <Dialog title={replaced ? `Replace ${replaced.name}` : "Add a credential"} onClose={onClose}>
        <ActionForm compact submit="Save" send={save} onCancel={onClose}>
          {!replaced && (
            <Field
              label="Name"
              name="name"
              hint="That of the variable which carries it"
              required
              list={list}
              placeholder="ANTHROPIC_API_KEY"
              autoComplete="off"
            />
          )}
          <datalist id={list}>
            {usual.map((it) => (
              <option key={it} value={it} />
            ))}
          </datalist>
          <Field
            label="Value"
            name="value"
            hint="A key, a token, or a pasted private key. It is never shown again."
            required
            type="password"
            autoComplete="new-password"
            value={value}
            onPaste={paste}
            onChange={setValue}
          />
        </ActionForm>
      </Dialog>
      {question}
    </>
  );
}
