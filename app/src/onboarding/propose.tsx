import { type ReactNode, useState } from "react";
import { pullName } from "../../../core/formats/pulls/names.ts";
import { spelledOut } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Overtaken } from "../ui/forms/overtaken.tsx";
import { OutsideLink } from "../ui/link.tsx";
import { Refused } from "../ui/states.tsx";
import { ConfirmManifest } from "./confirm-manifest.tsx";
import { Buttons, Caution } from "./steps.tsx";
import type { Change, Editing } from "./use-manifest.ts";

interface Offer {
  label: string;
  /** The button under the diff. */
  confirm: string;
  commit: boolean;
}

function offer({ branch, hasPullRequests, proposal, isProposed }: Editing): Offer {
  if (!hasPullRequests) return { label: `Commit to ${branch}`, confirm: "Commit", commit: true };
  if (isProposed) return { label: "Merge the pull request", confirm: "Merge", commit: true };
  if (proposal) return { label: "Update the pull request", confirm: "Update it", commit: false };
  return { label: "Open a pull request", confirm: "Open it", commit: false };
}

function StaleDraft({ manifest, onSettled }: { manifest: Editing; onSettled(): void }): ReactNode {
  const { branch, committed, proposal, edit, rebase } = manifest;
  const present = proposal ?? committed;
  const settling = (settle: () => void) => (): void => {
    settle();
    onSettled();
  };
  return (
    <Overtaken onDrop={settling(() => edit(null))} onKeep={settling(rebase)}>
      <p>
        The manifest has changed since you began your draft, and your draft lacks that change.{" "}
        {proposal ? pullName(proposal) : branch} now has {present ? "this one:" : "none."}
      </p>
      {present && (
        <pre className="whitespace-pre-wrap rounded-md border bg-surface px-3 py-2 text-xs">
          {spelledOut(present.text)}
        </pre>
      )}
    </Overtaken>
  );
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
  const { project, branch, proposal, hasPullRequests, isCommitted, isStale, change } = manifest;
  const { busy, refusal, attempt, dismiss } = useAttempt();
  // It holds its own text, so that what is sent is what was shown, whatever another tab types meanwhile.
  const [shown, setShown] = useState<Offer & { change: Change; diff: string }>();

  const send = (work: () => Promise<void>): Promise<void> =>
    attempt(() =>
      work().catch((error) => {
        // After a conflict or a lost reply, the person has to see what is there now.
        manifest.reload();
        throw error;
      }),
    );

  const preview = (): Promise<void> =>
    send(async () => {
      const { diff = "" } = await call("project.diff", change);
      if (diff) setShown({ ...offer(manifest), change, diff });
      else await manifest.reload();
    });

  function confirm(it: Offer & { change: Change }): void {
    setShown(undefined);
    send(async () => {
      await manifest.propose(it.change, it.commit);
      if (it.commit) onOnward();
    });
  }

  return (
    <>
      {proposal && !isCommitted && (
        <Caution>
          <p>
            <OutsideLink url={proposal.url}>{pullName(proposal)}</OutsideLink> is open. Jobs follow the
            manifest once it is merged, here or there.
          </p>
          <Button onClick={manifest.reload}>See if it is merged</Button>
        </Caution>
      )}
      {isStale && <StaleDraft manifest={manifest} onSettled={dismiss} />}
      {!isStale && !isCommitted && <Refused refusal={refusal} project={project} />}
      <Buttons>
        {children}
        <Button
          look="primary"
          disabled={disabled || busy || (isStale && !isCommitted)}
          onClick={isCommitted ? onOnward : preview}
        >
          {isCommitted ? onward : offer(manifest).label}
        </Button>
      </Buttons>
      {!hasPullRequests && !isCommitted && (
        <p className="text-right text-muted text-xs">
          That adds one commit to {branch}, with only this file. Uncommitted work stays as it is.
        </p>
      )}
      {shown && (
        <ConfirmManifest
          title={shown.label}
          branch={branch}
          diff={shown.diff}
          confirm={shown.confirm}
          onConfirm={() => confirm(shown)}
          onClose={() => setShown(undefined)}
        />
      )}
    </>
  );
}
