import { type ReactNode, useState } from "react";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { marked } from "../../../core/formats/spend.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { dollars } from "../ui/cost.ts";
import { Field } from "../ui/forms/field.tsx";
import { Form } from "../ui/forms/form.tsx";
import { Overtaken } from "../ui/forms/overtaken.tsx";
import { Pending, Refused } from "../ui/states.tsx";

/** An empty field may be a slip, so only the button lifts the cap. */
const noAmount = (capUsd: number | null): Refusal =>
  new Refusal(
    "invalid",
    "Give an amount.",
    capUsd === null ? "Without one, there is no cap." : "For no cap, choose “Lift the cap”.",
  ).at("usd");

export function DailyCap(): ReactNode {
  const today = useLive("spending.today", {}, ({ topic }) => topic === "board" || topic === "inbox");
  const [edit, setEdit] = useState<{ text: string; was: number | null } | null>(null);
  const { busy, refusal, attempt, dismiss } = useAttempt(today.reload);
  const mayChange = useMay()("admin");
  if (!today.data) return <Pending live={today} />;
  const { capUsd, spentUsd, estimated } = today.data;

  const was = edit ? edit.was : capUsd;

  function setCap(usd: number | null, from: number | null): void {
    attempt(async () => {
      await call("spending.cap", { usd, was: from });
      await today.reload();
      // What was typed meanwhile is an edit of the cap that has just been saved.
      setEdit((now) => (now && now !== edit ? { ...now, was: usd } : null));
    });
  }

  function save(): void {
    if (edit?.text) setCap(Number(edit.text), was);
    else attempt(() => Promise.reject(noAmount(capUsd)));
  }

  function settle(to: typeof edit): void {
    setEdit(to);
    dismiss();
  }

  return (
    <Form refusal={refusal} onSubmit={save} className="space-y-3">
      <p className="text-muted">
        {marked(dollars(spentUsd), estimated)} is spent today (UTC).{" "}
        {capUsd === null ? "There is no cap." : `At ${dollars(capUsd)}, agents stop until the next day.`}
      </p>
      {mayChange && (
        <div className="flex items-start gap-2 [&>button]:mt-6">
          <Field
            label="Daily cap in US dollars"
            name="usd"
            type="number"
            min={0}
            step="any"
            placeholder="None"
            value={edit?.text ?? capUsd ?? ""}
            onChange={(text) => setEdit({ text, was })}
          />
          <Button type="submit" disabled={busy || edit === null}>
            Save
          </Button>
          {capUsd !== null && (
            <Button disabled={busy} onClick={() => setCap(null, capUsd)}>
              Lift the cap
            </Button>
          )}
        </div>
      )}
      {edit && was !== capUsd && !busy && (
        <Overtaken onDrop={() => settle(null)} onKeep={() => settle({ ...edit, was: capUsd })}>
          <p>
            Somebody has {capUsd === null ? "lifted the cap" : `set the cap to ${dollars(capUsd)}`} meanwhile.
          </p>
        </Overtaken>
      )}
      <Refused refusal={refusal} />
    </Form>
  );
}
