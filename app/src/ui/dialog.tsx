import { type ReactNode, useId } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { Button } from "./button.tsx";
import { Refused } from "./states.tsx";
import { useModal } from "./use-modal.ts";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** The dialog is open for as long as it is rendered. */
export function Dialog({ title, wide, onClose, children }: DialogProps): ReactNode {
  const dialog = useModal();
  const heading = useId();
  return (
    <dialog
      ref={dialog}
      onClose={onClose}
      aria-labelledby={heading}
      className={`box m-auto w-[calc(100%-1.5rem)] p-5 text-ink shadow-2xl backdrop:bg-black/50 ${wide ? "max-w-2xl" : "max-w-md"}`}
    >
      <h2 id={heading} className="mb-3 font-semibold text-base">
        {title}
      </h2>
      {children}
    </dialog>
  );
}

interface ConfirmProps {
  label: string;
  consequence: string;
  onConfirm(): void;
  onClose(): void;
}

export function Confirm({ label, consequence, onConfirm, onClose }: ConfirmProps): ReactNode {
  function confirm(): void {
    onClose();
    onConfirm();
  }
  return (
    <Dialog title={`${label}?`} onClose={onClose}>
      <p className="text-muted">{consequence}</p>
      <div className="mt-5 flex flex-wrap justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="danger" onClick={confirm}>
          {label}
        </Button>
      </div>
    </Dialog>
  );
}

interface FormEndProps {
  submit: string;
  cancel?: string;
  look?: "primary" | "danger";
  busy: boolean;
  refusal: Refusal | undefined;
  onCancel(): void;
}

/** The end of a dialog's form: its error, and its two buttons. */
export function FormEnd({
  submit,
  cancel = "Cancel",
  look = "primary",
  busy,
  refusal,
  onCancel,
}: FormEndProps): ReactNode {
  return (
    <>
      <Refused refusal={refusal} />
      <div className="flex justify-end gap-2 pt-1">
        <Button onClick={onCancel}>{cancel}</Button>
        <Button type="submit" look={look} disabled={busy}>
          {submit}
        </Button>
      </div>
    </>
  );
}
