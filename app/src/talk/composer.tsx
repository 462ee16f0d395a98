import type { ReactNode } from "react";
import { useAttempt } from "../api/use-attempt.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { TextField } from "../ui/forms/field.tsx";
import { Form } from "../ui/forms/form.tsx";
import { useDraft } from "../ui/forms/use-draft.ts";
import { Refused } from "../ui/states.tsx";

interface Props {
  /** The storage key under which the typed text is kept until it has been sent. */
  draft: string;
  label: string;
  submit: string;
  /** True while the role is still answering the last message. */
  waiting?: boolean;
  /** The text's name in the action's input. */
  name?: string;
  /** `key` is the same when the same text is sent again. */
  send(text: string, key: string | undefined): Promise<unknown>;
  onSent?(): void;
}

export function Composer({
  draft,
  label,
  submit,
  name = "text",
  waiting = false,
  send,
  onSent,
}: Props): ReactNode {
  const [text, setText, { requestKey }] = useDraft(draft);
  const { busy, refusal, attempt } = useAttempt(onSent);
  if (!useMay()("operator")) return <p className="text-muted">Writing here takes the operator role.</p>;
  const ready = !busy && !waiting && text.trim() !== "";

  function onSubmit(): void {
    if (ready) attempt(() => send(text, requestKey).then(() => setText(null)));
  }

  return (
    <Form refusal={refusal} onSubmit={onSubmit} className="space-y-2">
      <TextField
        name={name}
        label={label}
        hint="Each message costs one pass. Ctrl+Enter sends it."
        rows={3}
        value={text}
        onChange={setText}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
          key === "Enter" && (ctrlKey || metaKey) && currentTarget.form?.requestSubmit()
        }
      />
      <Refused refusal={refusal} />
      <Button type="submit" look="primary" disabled={!ready}>
        {submit}
      </Button>
    </Form>
  );
}
