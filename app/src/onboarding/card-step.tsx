import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { NewCardForm } from "../ticket/new-card.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { TextLink } from "../ui/link.tsx";
import { boardPath, cardPath, stepPath } from "../ui/routes.ts";
import { Caution, StepHeading } from "./steps.tsx";
import type { Editing } from "./use-manifest.ts";

export function CardStep({ manifest: { project, branch, committed } }: { manifest: Editing }): ReactNode {
  const router = useRouter();
  return (
    <div className="space-y-4">
      <StepHeading title="What should change first?">
        Choose something small, and say how to tell that it is done. You get a pull request to review.
      </StepHeading>
      {!committed && (
        <Caution>
          <p>
            {branch} has no manifest yet, so the card will wait for one.{" "}
            <TextLink href={stepPath(project, "manifest")}>Go back to it</TextLink>
          </p>
        </Caution>
      )}
      <NewCardForm
        project={project}
        start="Start the card"
        leave={
          <ButtonLink look="quiet" href={boardPath(project)}>
            Skip to the board
          </ButtonLink>
        }
        onCreated={(id) => router.push(cardPath(project, id))}
      />
    </div>
  );
}
