import type { ReactNode, SyntheticEvent } from "react";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Form as MarkedForm } from "../ui/form.tsx";
import { Refused } from "../ui/states.tsx";

interface Props {
  submit: string;
  /** `field` gives the value of the input with that name. */
  send(field: (name: string) => string): Promise<unknown>;
  onCancel?(): void;
  children: ReactNode;
}

/** The inputs are uncontrolled, which is what password managers expect. */
export function Form({ submit, send, onCancel, children }: Props): ReactNode {
  const { busy, refusal, attempt } = useAttempt();

  function submitted(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    attempt(() => send((name) => String(data.get(name) ?? "")));
  }

  return (
    // The form uses POST, so that no password gets into a URL if it is sent before its script runs.
    <MarkedForm
      refusal={refusal}
      method="post"
      onSubmit={submitted}
      aria-busy={busy}
      className="space-y-4 aria-busy:opacity-70"
    >
      {children}
      <Refused refusal={refusal} />
      <div className={`flex flex-wrap gap-2 ${onCancel ? "justify-end" : ""}`}>
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" look="primary">
          {submit}
        </Button>
      </div>
    </MarkedForm>
  );
}
