import type { ReactNode } from "react";
import { manifestPath } from "../../../core/contracts/projects/manifest.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ManifestDiff } from "./manifest-diff.tsx";

interface Props {
  title: string;
  branch: string;
  diff: string;
  confirm: string;
  onConfirm(): void;
  onClose(): void;
}

/** Shows what a manifest would change on its branch, before anything is sent there. */
export function ConfirmManifest({ title, branch, diff, confirm, onConfirm, onClose }: Props): ReactNode {
  return (
    <Dialog wide title={`${title}?`} onClose={onClose}>
      <div className="space-y-3">
        <p className="text-muted">
          This is how {manifestPath} changes on {branch}.
        </p>
        <ManifestDiff diff={diff} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button look="primary" onClick={onConfirm}>
            {confirm}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
