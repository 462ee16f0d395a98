import { type ReactNode, type SubmitEvent, useState } from "react";
import { marked } from "../../../core/formats/spend.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { dollars } from "../ui/cost.ts";
import { Field } from "../ui/field.tsx";
import { Pending, Refused } from "../ui/states.tsx";

export function DailyCap(): ReactNode {
  const today = useLive("spending.today", {}, ({ topic }) => topic === "board" || topic === "inbox");
  const [typed, setTyped] = useState<string | null>(null);
  const { busy, refusal, attempt } = useAttempt();
  const mayChange = useMay()("admin");
  if (!today.data) return <Pending live={today} />;
  const { capUsd, spentUsd, estimated } = today.data;

  function setCap(usd: number | null): void {
    attempt(async () => {
      await call("spending.cap", { usd });
      await today.reload();
      setTyped((now) => (now === typed ? null : now));
    });
  }

  function save(event: SubmitEvent): void {
    event.preventDefault();
    setCap(typed ? Number(typed) : null);
  }

  return (
    <form onSubmit={save} className="space-y-3">
      <p className="text-muted">
        {marked(dollars(spentUsd), estimated)} is spent today (UTC).{" "}
        {capUsd === null ? "There is no cap." : `At ${dollars(capUsd)}, agents stop until the next day.`}
      </p>
      {mayChange && (
        <div className="flex items-end gap-2">
          <Field
            label="Daily cap in US dollars"
            type="number"
            min={0}
            step="any"
            placeholder="None"
            value={typed ?? capUsd ?? ""}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Button type="submit" disabled={busy || typed === null}>
            Save
          </Button>
          {capUsd !== null && (
            <Button disabled={busy} onClick={() => setCap(null)}>
              Lift the cap
            </Button>
          )}
        </div>
      )}
      <Refused refusal={refusal} />
    </form>
  );
}
