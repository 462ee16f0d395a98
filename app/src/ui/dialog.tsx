import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { Button } from "./button.tsx";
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
      // React also passes on the event of a dialog that was opened from this one.
      onClose={({ target, currentTarget }) => target === currentTarget && onClose()}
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

type ConfirmButtonProps = Omit<ConfirmProps, "onClose"> & ComponentProps<typeof Button>;

/** A button that acts only after a confirmation. The dialog goes away with the button. */
export function ConfirmButton({ label, consequence, onConfirm, ...button }: ConfirmButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setAsking(true)} />
      {asking && (
        <Confirm
          label={label}
          consequence={consequence}
          onConfirm={onConfirm}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
