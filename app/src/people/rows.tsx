import { type ReactNode, useState } from "react";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";

export function Rows({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className="box divide-y">
      {children}
    </ul>
  );
}

interface RowProps {
  name: ReactNode;
  detail: ReactNode;
  children: ReactNode;
}

export function Row({ name, detail, children }: RowProps): ReactNode {
  return (
    <li className="flex items-center gap-2 px-4 py-3">
      <div className="min-w-0 grow space-y-0.5">
        <p className="flex flex-wrap items-center gap-x-2 font-medium">{name}</p>
        <p className="text-muted text-xs">{detail}</p>
      </div>
      {children}
    </li>
  );
}

interface EndButtonProps {
  /** The button's name for a screen reader, which says whose row it is in. */
  name: string;
  confirm: string;
  consequence: string;
  onConfirm(): void;
  children: ReactNode;
}

/** Removes or revokes its row's item after a confirmation. The dialog is part of the row, and goes away with it. */
export function EndButton({ name, confirm, consequence, onConfirm, children }: EndButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button look="danger" aria-label={name} onClick={() => setAsking(true)}>
        {children}
      </Button>
      {asking && (
        <Confirm
          label={confirm}
          consequence={consequence}
          onConfirm={onConfirm}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

/** A sentence about a list, with the button that adds to it. */
export function ListIntro({ text, children }: { text: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-center justify-between gap-3">
      <p className="text-muted">{text}</p>
      {children}
    </div>
  );
}

export const day = (at: string): string => new Date(at).toLocaleDateString("en", { dateStyle: "medium" });
