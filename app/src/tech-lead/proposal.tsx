import type { ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useMay } from "../shell/installation.tsx";
import type { Exchange } from "../talk/turn.tsx";
import { Button } from "../ui/button.tsx";
import { Refused } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";

/** All that a proposal does stands beside its button, since one click carries it out. */
export function Proposal({ exchange, onChange }: { exchange: Exchange; onChange(): void }): ReactNode {
  const { id, proposal, confirmedBy } = exchange;
  const { busy, refusal, attempt } = useAttempt(onChange);
  const may = useMay();
  if (!proposal) return null;
  return (
    <div className="space-y-2 rounded-md bg-sunken px-3 py-2">
      <p className="font-medium">It proposes: {inert(proposal.label)}</p>
      {proposal.detail && <Prose>{proposal.detail}</Prose>}
      {proposal.state === "open" ? (
        <Button
          disabled={busy || !may("operator")}
          onClick={() => attempt(() => call("lead.confirm", { id }))}
        >
          Do as proposed
        </Button>
      ) : (
        <p className="text-muted">
          {confirmedBy ? `${confirmedBy} confirmed it.` : "It has expired, since things have moved on."}
        </p>
      )}
      <Refused refusal={refusal} />
    </div>
  );
}
