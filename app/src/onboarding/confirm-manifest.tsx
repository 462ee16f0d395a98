import type { ReactNode } from "react";
import { manifestPath } from "../../../core/contracts/projects/manifest.ts";
import { spelledOut } from "../../../core/formats/text.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";

const colours: Record<string, string> = {
  "+": "bg-good-soft",
  "-": "bg-bad-soft",
  "@": "bg-accent-soft text-muted",
};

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
        <section
          aria-label="Changes"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to reach it to scroll it
          tabIndex={0}
          className="max-h-[55vh] overflow-y-auto rounded-md border font-mono text-xs leading-relaxed"
        >
          {spelledOut(diff)
            .split("\n")
            .map((line, index) => (
              <div
                // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never change places
                key={index}
                className={`min-h-lh whitespace-pre-wrap px-2 ${colours[line.charAt(0)] ?? ""}`}
              >
                {line}
              </div>
            ))}
        </section>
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
