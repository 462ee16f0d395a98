import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { CopyField } from "../ui/forms/copy-field.tsx";

interface Props {
  title: string;
  label: string;
  value: string;
  onClose(): void;
  children: ReactNode;
}

/** Shows a link or a token once, since the factory keeps only its hash. */
export function ShownOnce({ title, label, value, onClose, children }: Props): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="space-y-4">
        <p className="text-muted">{children} Copy it now, since it is not shown again.</p>
        <CopyField label={label} value={value} />
        <div className="flex justify-end">
          <Button look="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
