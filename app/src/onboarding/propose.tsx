import type { ReactNode } from "react";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { OutsideLink } from "../ui/link.tsx";
import { Refused } from "../ui/states.tsx";
import { Buttons, Caution } from "./steps.tsx";
import type { Editing } from "./use-manifest.ts";

function offer({ branch, hasPullRequests, proposal, isProposed }: Editing): {
  label: string;
  commit: boolean;
} {
  if (!hasPullRequests) return { label: `Commit to ${branch}`, commit: true };
  if (isProposed) return { label: "Merge the pull request", commit: true };
  return { label: proposal ? "Update the pull request" : "Open a pull request", commit: false };
}

interface Props {
  manifest: Editing;
  disabled?: boolean;
  /** The label of the button that goes on, once the manifest is on its branch. */
  onward: string;
  onOnward(): void;
  /** More buttons. */
  children?: ReactNode;
}

/** A step's last row. It offers the next thing that brings the manifest to its branch. */
export function Propose({ manifest, disabled, onward, onOnward, children }: Props): ReactNode {
  const { branch, proposal, hasPullRequests, isCommitted } = manifest;
  const { busy, refusal, attempt } = useAttempt();
  const { label, commit } = offer(manifest);

  function send(): void {
    attempt(async () => {
      // After a conflict, the person has to see what is there now.
      await manifest.propose(commit).catch((error) => {
        manifest.reload();
        throw error;
      });
      if (commit) onOnward();
    });
  }

  return (
    <>
      {proposal && !isCommitted && (
        <Caution>
          <p>
            <OutsideLink url={proposal.url}>Pull request #{proposal.number}</OutsideLink> is open. Jobs follow
            the manifest once it is merged, here or there.
          </p>
          <Button onClick={manifest.reload}>See if it is merged</Button>
        </Caution>
      )}
      <Refused refusal={refusal} />
      <Buttons>
        {children}
        <Button look="primary" disabled={disabled || busy} onClick={isCommitted ? onOnward : send}>
          {isCommitted ? onward : label}
        </Button>
      </Buttons>
      {!hasPullRequests && !isCommitted && (
        <p className="text-right text-muted text-xs">
          That adds one commit to {branch}, with only this file. Uncommitted work stays as it is.
        </p>
      )}
    </>
  );
}
