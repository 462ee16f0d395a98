import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { consequences, releaseOptions } from "../../../core/contracts/jobs/wait.ts";
import type { WaitView } from "../../../core/contracts/views.ts";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { MessageField } from "../thread/message-field.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Field, TextField } from "../ui/forms/field.tsx";
import type { Answering } from "./use-answer.ts";
import { isQuestion, type Option, roleFor } from "./wait-options.ts";

interface OptionsProps {
  wait: WaitView;
  busy: boolean;
  /** Returns the reason to ask for a confirmation, or "" if none is needed. */
  warningFor(option: Option): string;
  onChoose(option: Option): void;
}

function Options({ wait, busy, warningFor, onChoose }: OptionsProps): ReactNode {
  const may = useMay();
  const [confirming, setConfirming] = useState<Option | null>(null);
  const login = useInstallation().status.data?.login;
  const isUnlisted = login && wait.prodApprovers.length > 0 && !wait.prodApprovers.includes(login);
  const barred = wait.options.filter(
    ({ key }) => !may(roleFor(key)) || (isUnlisted && releaseOptions.some((it) => it === key)),
  );
  const whyBarred = ({ key, label }: Option): string =>
    may(roleFor(key))
      ? `“${label}” is for ${wait.prodApprovers.join(" or ")}, by prod_approvers.`
      : `“${label}” takes the ${roleFor(key)} role.`;
  return (
    <>
      <div className="flex flex-wrap gap-2">
        {wait.options.map((option, index) => (
          <Button
            key={option.key}
            look={consequences[option.key] ? "danger" : index === 0 ? "primary" : "plain"}
            disabled={busy || barred.includes(option)}
            onClick={() => (warningFor(option) ? setConfirming(option) : onChoose(option))}
          >
            {option.label}
          </Button>
        ))}
      </div>
      {barred.length > 0 && <p className="text-muted text-xs">{barred.map(whyBarred).join(" ")}</p>}
      {confirming && (
        <Confirm
          label={confirming.label}
          consequence={warningFor(confirming)}
          onConfirm={() => onChoose(confirming)}
          onClose={() => setConfirming(null)}
        />
      )}
    </>
  );
}

interface Props {
  wait: WaitView;
  answering: Answering;
  /** No agent works on a merged change, so a note on it is only for the record. */
  merged: boolean;
  compact: boolean;
}

/** A button's label says what it does with the drafts as they are. */
function labelOf(wait: WaitView, { key, label }: Option, { message, plan }: Answering): string {
  if (key === "resume" && isQuestion(wait) && (wait.cause === "question" || !message.isEmpty))
    return "Answer";
  if (key !== "continue" || wait.cause !== "plan" || !plan.edited) return label;
  return plan.asOne ? "Build it as one card" : "Approve with my edits";
}

export function AnswerForm({ wait, answering, merged, compact }: Props): ReactNode {
  const { busy, note, setNote, version, setVersion, toAgent, warning, message, plan, answer } = answering;
  const mayWrite = useMay()("operator");
  const asks = isQuestion(wait);
  const labelled = (option: Option): Option => ({ ...option, label: labelOf(wait, option, answering) });
  const noteField = useRef<HTMLTextAreaElement>(null);
  const [noteOpened, setNoteOpened] = useState(false);
  // In a list, the note is hidden only if it is empty and no option but "Ask for changes" would send it.
  const offersNote = !compact || toAgent.some(({ key }) => key !== "adjust");
  const showsNote = note !== "" || (!asks && (noteOpened || offersNote));
  const readers = toAgent.map((option) => `“${labelled(option).label}”`).join(" or ");

  function warningFor({ key, label }: Option): string {
    const reaches = toAgent.some((it) => it.key === key);
    const passesBy = warning && !merged && !reaches;
    // Only the answer to a question takes the thread's message along.
    const leavesMessage = !message.isEmpty && !merged && !asks;
    const others = readers && !leavesMessage ? `; ${readers} does` : "";
    return [
      consequences[key],
      passesBy && `${warning} “${label}” does not send anything to the agent${others}.`,
      leavesMessage && "Your message stays in the thread's box until you press Send there.",
      plan.edited && key === "adjust" && "Your edits of the plan are dropped. Only approving it keeps them.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  function choose(option: Option): void {
    if (option.key === "adjust" && answering.comments.all.length === 0 && !showsNote) {
      flushSync(() => setNoteOpened(true));
      noteField.current?.focus();
    } else answer(option);
  }

  return (
    <div className="flex flex-col gap-3">
      {asks && mayWrite && (
        <MessageField
          message={message}
          name="note"
          label="Your answer"
          hint="The agent goes on with it."
          onSend={() => toAgent[0] && answer(toAgent[0])}
        />
      )}
      <div className="flex gap-3 empty:hidden max-sm:flex-col">
        {wait.proposedVersion !== null && (
          <div className="sm:w-40">
            <Field
              name="input.version"
              label="Version"
              value={version}
              placeholder={wait.proposedVersion}
              onChange={setVersion}
            />
          </div>
        )}
        {showsNote && (
          <div className="min-w-0 grow">
            <TextField
              ref={noteField}
              name="note"
              label="Note"
              hint={readers ? `${readers} gives it to the agent.` : "It is kept with your answer."}
              rows={1}
              value={note}
              onFocus={() => setNoteOpened(true)}
              onChange={setNote}
              className="field field-sizing-content max-h-64"
            />
          </div>
        )}
      </div>
      {/* A new wait gets new buttons, and closes the last wait's dialog. What is being typed stays. */}
      <Options
        key={`${wait.id} ${wait.proposedVersion}`}
        wait={{ ...wait, options: wait.options.map(labelled) }}
        busy={busy}
        warningFor={warningFor}
        onChoose={choose}
      />
    </div>
  );
}
