"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Empty, Pending, Refused } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";
import { CredentialForm } from "./credential-form.tsx";

export function CredentialsPage(): ReactNode {
  const live = useLive("credential.list", {}, () => false);
  const [editing, setEditing] = useState<string | null>(null);
  const [removing, setRemoving] = useState<string | null>(null);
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
                <Button onClick={() => setEditing(name)}>Replace</Button>
                <Button look="danger" onClick={() => setRemoving(name)}>
                  Remove
                </Button>
              </div>
            </li>
          ))}
        </ul>
      )}
      <div role="status" className="empty:hidden">
        {warning && (
          <Prose className="rounded-md border border-warn/40 bg-warn-soft px-3 py-2">{warning}</Prose>
        )}
      </div>
      <Refused refusal={refusal} />
      <Button look="primary" onClick={() => setEditing("")}>
        <Plus size={14} />
        Add a credential
      </Button>
      {editing !== null && <CredentialForm name={editing} onSaved={saved} onClose={() => setEditing(null)} />}
      {removing && (
        <Confirm
          label={`Remove ${removing}`}
          consequence="Jobs that need it will wait until it is set again."
          onConfirm={() => attempt(() => call("credential.remove", { name: removing }))}
          onClose={() => setRemoving(null)}
        />
      )}
    </div>
  );
}
