import { type ReactNode, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useUnsent } from "../card/use-unsent.ts";
import { useMay } from "../shell/installation.tsx";
import type { Exchange } from "../talk/turn.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Refused } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";

/** Everything that a proposal does is shown beside its button, since one click carries it out. */
export function Proposal({ exchange, onChange }: { exchange: Exchange; onChange(): void }): ReactNode {
  const { id, project, proposal, confirmedBy } = exchange;
  const { busy, refusal, attempt } = useAttempt(onChange);
  const [asking, setAsking] = useState(false);
  const { warning } = useUnsent({
    project,
    card: Number(proposal?.input.card),
    job: String(proposal?.input.job),
  });
  const may = useMay();
  if (!proposal) return null;
  const { label, detail, state, role } = proposal;
  const isOffered = state === "open" && may(role);
  const confirm = (): Promise<void> => attempt(() => call("lead.confirm", { id }));
  const standing = {
    open: `Only somebody with the ${role} role, or a higher one, can confirm it.`,
    confirmed: `${confirmedBy} confirmed it.`,
    expired: "It has expired, since things have moved on.",
  };
  return (
    <div className="space-y-2 rounded-md bg-sunken px-3 py-2">
      <p className="font-medium">It proposes: {inert(label)}</p>
      {detail && <Prose>{detail}</Prose>}
      {isOffered ? (
        <Button disabled={busy} onClick={() => (warning ? setAsking(true) : confirm())}>
          Do as proposed
        </Button>
      ) : (
        <p className="text-muted">{standing[state]}</p>
      )}
      {isOffered && asking && (
        <Confirm
          label="Do as proposed"
          consequence={`${warning} The proposal sends nothing of yours.`}
          onConfirm={confirm}
          onClose={() => setAsking(false)}
        />
      )}
      {/* After a lost reply, the proposal may turn out to be confirmed. The error is then hidden. */}
      {state !== "confirmed" && <Refused refusal={refusal} project={project} />}
    </div>
  );
}
