import { type ReactNode, useState } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { downloadFrom } from "../ui/download.ts";
import { Refused } from "../ui/states.tsx";
import { Command } from "../ui/text.tsx";
import type { JobRef } from "./job-ref.ts";

export function DownloadWork(of: JobRef): ReactNode {
  const [open, setOpen] = useState(false);
  const [branch, setBranch] = useState<string>();
  const { busy, refusal, attempt } = useAttempt(() => setOpen(true));
  const file = `${of.project}-${of.card}.bundle`;

  async function save(): Promise<void> {
    const work = await call("card.work", { ...of, inline: false });
    downloadFrom(work.url, file);
    setBranch(work.branch);
  }

  return (
    <>
      <Button disabled={busy} onClick={() => attempt(save)}>
        Download work
      </Button>
      {open && (
        <Dialog title="Download work" onClose={() => setOpen(false)}>
          {refusal ? (
            <Refused refusal={refusal} />
          ) : (
            <>
              <p className="mb-2">The commits are a git bundle. Put it in a clone, and run:</p>
              <Command>{`git fetch ${file} ${branch}:${branch}`}</Command>
            </>
          )}
          <div className="mt-4 text-right">
            <Button onClick={() => setOpen(false)}>Close</Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
