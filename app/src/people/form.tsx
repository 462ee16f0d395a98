import type { ReactNode, SyntheticEvent } from "react";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Form as MarkedForm } from "../ui/form.tsx";
import { Refused } from "../ui/states.tsx";

interface Props {
  /** The label of its button. */
  submit: string;
  /** `field` gives the value of the input with that name. */
  send(field: (name: string) => string): Promise<unknown>;
  onCancel?(): void;
  children: ReactNode;
}

/** Its inputs keep their own values, which is what password managers expect. */
export function Form({ submit, send, onCancel, children }: Props): ReactNode {
  const { busy, refusal, attempt } = useAttempt();

  function submitted(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    attempt(() => send((name) => String(data.get(name) ?? "")));
  }

  return (
    // Even if it is sent before its script runs, no password gets into an address.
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
