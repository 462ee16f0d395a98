import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import { receiptFileName } from "../../../core/receipts/names.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { download } from "../ui/download.ts";
import { Refused } from "../ui/states.tsx";
import { Command } from "../ui/text.tsx";

const KEY_FILE = "receipt-key.pem";

export function PublicKeyButton({ all = false }: { all?: boolean }): ReactNode {
  const { busy, refusal, attempt } = useAttempt();
  async function save(): Promise<void> {
    const key = await call("receipt-key", { all });
    download(
      KEY_FILE,
      [key, ...(key.earlier ?? [])].map(({ publicKey }) => publicKey),
    );
  }
  return (
    <>
      <Button disabled={busy} onClick={() => attempt(save)}>
        <Download size={14} />
        {all ? "All public keys" : "Public key"}
      </Button>
      <Refused refusal={refusal} />
    </>
  );
}

interface Props {
  project: string;
  of: { card: number; job: string } | { release: string };
  children: ReactNode;
}

/** Downloads a receipt, and then says how to verify it. */
export function ReceiptButton({ project, of, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const { busy, refusal, attempt } = useAttempt(() => setOpen(true));
  const file = receiptFileName(project, of);
  const subject = "release" in of ? `release ${inert(of.release)}` : "the merge";
  const save = async (): Promise<void> =>
    download(file, [`${JSON.stringify(await call("receipt", { project, ...of }), null, 2)}\n`]);
  return (
    <>
      <Button
        aria-label={`Download the receipt of ${subject}`}
        aria-busy={busy}
        onClick={() => attempt(save)}
      >
        <Download size={14} className={busy ? "motion-safe:animate-pulse" : ""} />
        {children}
      </Button>
      {open && (
        <Dialog wide title={`Receipt of ${subject}`} onClose={() => setOpen(false)}>
          {refusal ? (
            <Refused refusal={refusal} />
          ) : (
            <>
              <p className="mb-2">Anybody with the public key and a clone can check it, with no factory:</p>
              <Command>{`beeverforge verify ${file} --key ${KEY_FILE} --repo FOLDER`}</Command>
            </>
          )}
          <div className="mt-4 flex flex-wrap justify-end gap-2">
            {!refusal && <PublicKeyButton />}
            <Button onClick={() => setOpen(false)}>Close</Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
