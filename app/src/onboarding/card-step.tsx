import { useRouter } from "next/navigation";
import type { ReactNode, SubmitEvent } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { TicketFields, useTicketDraft } from "../ticket/ticket-fields.tsx";
import { Button, ButtonLink } from "../ui/button.tsx";
import { Form } from "../ui/form.tsx";
import { Link } from "../ui/link.tsx";
import { boardPath, cardPath, stepPath } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";
import { Buttons, Caution, StepHeading } from "./steps.tsx";
import type { Editing } from "./use-manifest.ts";

export function CardStep({ manifest: { project, branch, committed } }: { manifest: Editing }): ReactNode {
  const router = useRouter();
  const draft = useTicketDraft(`${project}:new`);
  const { busy, refusal, attempt } = useAttempt();

  function create(event: SubmitEvent): void {
    event.preventDefault();
    const todo = event.nativeEvent.submitter?.getAttribute("value") === "todo";
    attempt(async () => {
      const { id } = await call("card.create", { project, title: draft.title, body: draft.body, todo });
      draft.forget();
      router.push(cardPath(project, id));
    });
  }

  // Enter presses the first submit button, which should not be the one that starts spending.
  return (
    <Form refusal={refusal} onSubmit={create} className="space-y-4">
      <StepHeading title="What should change first?">
        Choose something small, and say how to tell that it is done. You get a pull request to review.
      </StepHeading>
      {!committed && (
        <Caution>
          <p>
            {branch} has no manifest yet, so the card will wait for one.{" "}
            <Link href={stepPath(project, "manifest")} className="link">
              Go back to it
            </Link>
          </p>
        </Caution>
      )}
      <TicketFields draft={draft} />
      <Refused refusal={refusal} />
      <Buttons>
        <ButtonLink look="quiet" href={boardPath(project)}>
          Skip to the board
        </ButtonLink>
        <Button type="submit" disabled={busy}>
          Add to Backlog
        </Button>
        <Button type="submit" value="todo" look="primary" disabled={busy}>
          Start the card
        </Button>
      </Buttons>
    </Form>
  );
}
