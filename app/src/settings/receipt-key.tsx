import type { ReactNode } from "react";
import { shortKey } from "../../../core/receipts/names.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { counted } from "../card/counted.ts";
import { PublicKeyButton } from "../releases/receipt-button.tsx";
import { ConfirmButton } from "../ui/dialog.tsx";
import { Pending, Refused } from "../ui/states.tsx";
import { Section } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

export function ReceiptKey(): ReactNode {
  const live = useLive("receipt-key", { all: true });
  const { refusal, attempt } = useAttempt(live.reload);
  if (!live.data) return <Pending live={live} />;
  const { keyId, createdAt, earlier = [] } = live.data;
  return (
    <Section title="Key for receipts">
      <p className="text-muted">
        It signs the receipt of each merge and release. Give its public key to whoever verifies them.
      </p>
      <div className="box flex flex-wrap items-center gap-2 px-4 py-2.5">
        <div className="min-w-48 flex-1">
          <code className="font-medium">{shortKey(keyId)}</code>
          <p className="text-muted text-xs">
            Made <Ago at={createdAt} />
            {earlier.length > 0 && `, after ${counted(earlier.length, "earlier key")}`}
          </p>
        </div>
        <PublicKeyButton />
        {earlier.length > 0 && <PublicKeyButton all />}
        <ConfirmButton
          look="danger"
          label="Make a new key"
          consequence="Whoever verifies new receipts will need the new public key. Earlier receipts still verify with this one, which stays available."
          onConfirm={() => attempt(() => call("receipt-key.new", { replaces: keyId }))}
        >
          New key…
        </ConfirmButton>
      </div>
      <Refused refusal={refusal} />
    </Section>
  );
}
