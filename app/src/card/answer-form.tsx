import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { WaitView } from "../../../core/contracts/views.ts";
import { consequences, releaseOptions } from "../../../core/contracts/wait.ts";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { counted } from "./counted.ts";
import { roleFor } from "./wait-options.ts";

type Option = WaitView["options"][number];

export interface Choice {
  option: Option;
  version: string;
}

interface Props {
  wait: WaitView;
  busy: boolean;
  compact: boolean;
  /** How many line comments go with an adjustment. */
  comments: number;
  note: string;
  onNote(note: string): void;
  onAnswer(choice: Choice): void;
}

export function AnswerForm({ wait, busy, compact, comments, note, onNote, onAnswer }: Props): ReactNode {
  const may = useMay();
  const noteField = useRef<HTMLTextAreaElement>(null);
  const [version, setVersion] = useState("");
  const [noteAskedFor, setNoteAskedFor] = useState(false);
  const [doubted, setDoubted] = useState<Option | null>(null);
  const [noteOpened, setNoteOpened] = useState(note !== "");
  const nothingSaid = note.trim() === "" && comments === 0;
  const noteMissing = noteAskedFor && nothingSaid;
  // The note is how a card's questions are answered. One that would be sent is never out of sight.
  const showsNote = !compact || noteOpened || note !== "" || wait.cause === "unclear";
  const adjust = wait.options.find(({ key }) => key === "adjust");
  const login = useInstallation().status.data?.login;
  const isUnlisted = login && wait.prodApprovers.length > 0 && !wait.prodApprovers.includes(login);
  const barred = wait.options.filter(
    ({ key }) => !may(roleFor(key)) || (isUnlisted && releaseOptions.some((it) => it === key)),
  );
  const whyBarred = ({ key, label }: Option): string =>
    may(roleFor(key))
      ? `“${label}” is for ${wait.prodApprovers.join(" or ")}, by prod_approvers.`
      : `“${label}” takes the ${roleFor(key)} role.`;

  const send = (option: Option): void =>
    onAnswer({ option, version: option.key === "approve" ? version.trim() : "" });

  const consequenceOf = ({ key }: Option): string | undefined =>
    key === "merge" && comments > 0
      ? `You have ${counted(comments, "line comment")} that the agent has not seen. A merge drops ${comments === 1 ? "it" : "them"}.`
      : consequences[key];

  function choose(option: Option): void {
    if (option === adjust && nothingSaid) {
      setNoteAskedFor(showsNote);
      flushSync(() => setNoteOpened(true));
      noteField.current?.focus();
    } else if (consequenceOf(option)) setDoubted(option);
    else send(option);
  }

  return (
    <div className="flex flex-col gap-3">
      <div className="flex gap-3 empty:hidden max-sm:flex-col">
        {wait.cause === "promote" && (
          <label className="font-medium sm:w-40">
            Version
            <input
              value={version}
              placeholder={wait.proposedVersion ?? ""}
              onChange={({ target }) => setVersion(target.value)}
              className="field mt-1"
            />
          </label>
        )}
        {showsNote && (
          <label className="grow font-medium">
            Note{" "}
            <span className="font-normal text-muted">
              {adjust && comments === 0 ? `(needed for “${adjust.label}”)` : "(optional)"}
            </span>
            <textarea
              ref={noteField}
              rows={1}
              value={note}
              aria-invalid={noteMissing}
              onChange={({ target }) => onNote(target.value)}
              className="field field-sizing-content mt-1 max-h-64 aria-invalid:border-bad"
            />
          </label>
        )}
      </div>
      {noteMissing && (
        <p role="alert" className="text-bad">
          Say in the note what the agent should change, or comment on lines of the diff.
        </p>
      )}
      <div className="flex flex-wrap gap-2">
        {wait.options.map((option, index) => (
          <Button
            key={option.key}
            look={consequences[option.key] ? "danger" : index === 0 ? "primary" : "plain"}
            disabled={busy || barred.includes(option)}
            onClick={() => choose(option)}
          >
            {option.label}
          </Button>
        ))}
      </div>
      {barred.length > 0 && <p className="text-muted text-xs">{barred.map(whyBarred).join(" ")}</p>}
      {doubted && (
        <Confirm
          label={doubted.label}
          consequence={consequenceOf(doubted) ?? ""}
          onConfirm={() => send(doubted)}
          onClose={() => setDoubted(null)}
        />
      )}
    </div>
  );
}
