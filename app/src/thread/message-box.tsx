import type { ReactNode } from "react";
import type { ThreadView } from "../../../core/contracts/thread.ts";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { isQuestion } from "../card/wait-options.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/forms/form.tsx";
import { Refused } from "../ui/states.tsx";
import { focusMessage, MessageField } from "./message-field.tsx";
import { useMessage } from "./use-message.ts";

interface Props {
  card: CardDetail;
  thread: ThreadView;
  onChange(): void;
}

export function MessageBox({ card: { project, id, job }, thread, onChange }: Props): ReactNode {
  const message = useMessage(project, id);
  const { busy, refusal, attempt } = useAttempt(onChange);
  if (!useMay()("operator")) return <p className="text-muted">Writing here takes the operator role.</p>;
  // A message would not answer the wait, so there is only the box that does.
  if (isQuestion(job?.wait))
    return (
      <p className="rounded-lg bg-accent-soft px-4 py-3">
        The agent waits for an answer.{" "}
        <button type="button" className="link" onClick={() => focusMessage(message.key)}>
          Write it above
        </button>
      </p>
    );

  function send(): void {
    if (!message.isEmpty) attempt(message.send);
  }

  return (
    <Form refusal={refusal} onSubmit={send} className="box space-y-2 px-4 py-3">
      <MessageField
        message={message}
        name="text"
        label="Write to the agent"
        hint={thread.prospect}
        kept={thread.attachments.flatMap(({ problem, bytes }) => (problem ? [] : bytes))}
        onSend={send}
      />
      <Refused refusal={refusal} project={project} />
      <Button type="submit" look="primary" disabled={busy || message.isEmpty}>
        Send
      </Button>
    </Form>
  );
}
