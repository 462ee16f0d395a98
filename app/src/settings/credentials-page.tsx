"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Remedy } from "../ui/remedy.tsx";
import { Empty, Pending, Refused } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { CredentialForm } from "./credential-form.tsx";
import { ReceiptKey } from "./receipt-key.tsx";

/** A dialog keeps the credential as it was listed when the dialog opened, whatever the list shows by now. */
type Listed = { name: string; updatedAt: string };

export function CredentialsPage(): ReactNode {
  const live = useLive("credential.list", {});
  const [editing, setEditing] = useState<Listed | "new" | null>(null);
  const [removing, setRemoving] = useState<Listed | null>(null);
  const [warning, setWarning] = useState<string | null>(null);
  const { refusal, attempt } = useAttempt(live.reload);

  function saved(said: string | null): void {
    setWarning(said);
    live.reload();
  }

  if (!live.data) return <Pending live={live} />;
  return (
    <div className="space-y-3">
      <p className="text-muted">
        Model keys and forge tokens. They are stored encrypted, and nobody can read one back.
      </p>
      {live.data.length === 0 ? (
        <Empty title="No credentials yet">
          <p>Claude Code takes ANTHROPIC_API_KEY, or a subscription's CLAUDE_CODE_OAUTH_TOKEN.</p>
        </Empty>
      ) : (
        <ul aria-label="Credentials" className="box divide-y">
          {live.data.map(({ name, updatedAt, pausedUntil }) => (
            <li key={name} className="flex flex-wrap items-center gap-2 px-4 py-2.5">
              <div className="min-w-48 flex-1">
                <code className="font-medium">{name}</code>
                <p className="text-muted text-xs">
                  Set <Ago at={updatedAt} />
                </p>
              </div>
              {pausedUntil && (
                <Badge tone="warn">At its limit until {new Date(pausedUntil).toLocaleString()}</Badge>
              )}
              <div className="flex gap-2">
                <Button onClick={() => setEditing({ name, updatedAt })}>Replace</Button>
                <Button look="danger" onClick={() => setRemoving({ name, updatedAt })}>
                  Remove
                </Button>
              </div>
            </li>
          ))}
        </ul>
      )}
      <div role="status" className="empty:hidden">
        {warning && (
          <Remedy className="rounded-md border border-warn/40 bg-warn-soft px-3 py-2">{warning}</Remedy>
        )}
      </div>
      <Refused refusal={refusal} />
      <Button look="primary" onClick={() => setEditing("new")}>
        <Plus size={14} />
        Add a credential
      </Button>
      <div className="pt-5">
        <ReceiptKey />
      </div>
      {editing && (
        <CredentialForm
          replaced={editing === "new" ? undefined : editing}
          onSaved={saved}
          onClose={() => setEditing(null)}
        />
      )}
      {removing && (
        <Confirm
          label={`Remove ${removing.name}`}
          consequence="Jobs that need it will wait until it is set again."
          onConfirm={() =>
            attempt(() => call("credential.remove", { name: removing.name, version: removing.updatedAt }))
          }
          onClose={() => setRemoving(null)}
        />
      )}
    </div>
  );
}
