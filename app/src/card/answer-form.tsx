import { type ReactNode, useRef, useState } from "react";
import type { WaitView } from "../../../core/contracts/views.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { consequences, roleFor } from "./wait-options.ts";

type Option = WaitView["options"][number];

export interface Choice {
  option: Option;
  version: string;
}

interface Props {
  wait: WaitView;
  busy: boolean;
  note: string;
  onNote(note: string): void;
  onAnswer(choice: Choice): void;
}

export function AnswerForm({ wait, busy, note, onNote, onAnswer }: Props): ReactNode {
  const may = useMay();
  const noteField = useRef<HTMLTextAreaElement>(null);
  const [version, setVersion] = useState("");
  const [noteAskedFor, setNoteAskedFor] = useState(false);
  const [doubted, setDoubted] = useState<Option | null>(null);
  const noteMissing = noteAskedFor && note.trim() === "";
  const adjust = wait.options.find(({ key }) => key === "adjust");
  const barred = wait.options.filter(({ key }) => !may(roleFor(key)));

  const send = (option: Option): void =>
    onAnswer({ option, version: option.key === "approve" ? version.trim() : "" });

  function choose(option: Option): void {
    if (option === adjust && note.trim() === "") {
      setNoteAskedFor(true);
      noteField.current?.focus();
    } else if (consequences[option.key]) setDoubted(option);
    else send(option);
  }

  return (
    <div className="flex flex-col gap-3 px-4 py-3">
      <div className="flex gap-3 max-sm:flex-col">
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
        <label className="grow font-medium">
          Note{" "}
          <span className="font-normal text-muted">
            {adjust ? `(needed for “${adjust.label}”)` : "(optional)"}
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
      </div>
      {noteMissing && (
        <p role="alert" className="text-bad">
          Say in the note what the agent should change.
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
      {barred.length > 0 && (
        <p className="text-muted text-xs">
          {barred.map(({ key, label }) => `“${label}” takes the ${roleFor(key)} role.`).join(" ")}
        </p>
      )}
      {doubted && (
        <Confirm
          label={doubted.label}
          consequence={consequences[doubted.key] ?? ""}
          onConfirm={() => send(doubted)}
          onClose={() => setDoubted(null)}
        />
      )}
    </div>
  );
}
