"use client";

import { type ReactNode, useEffect, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { changesAccess, useLive } from "../api/use-live.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmButton } from "../ui/dialog.tsx";
import { Empty, Pending, Refused } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { revokeUnseenToken } from "./lost-replies.ts";
import { day, ListIntro, Row, Rows } from "./rows.tsx";
import { ShownOnce } from "./shown-once.tsx";
import { TokenDialog } from "./token-dialog.tsx";

type Token = OutputOf<"token.list">[number];

function TokenRow({ token, onRevoke }: { token: Token; onRevoke(): void }): ReactNode {
  const { id, login, scopes, local, lastUsedAt, expiresAt } = token;
  const name = inert(token.name ?? `Token ${id}`);
  const widest = scopes.at(-1);
  return (
    <Row
      name={
        <>
          {name} <Badge tone={widest === "release" ? "warn" : "plain"}>{widest}</Badge>
        </>
      }
      detail={
        <>
          {login} · <code>{id}</code> ·{" "}
          {lastUsedAt ? (
            <>
              Used <Ago at={lastUsedAt} />
            </>
          ) : (
            "Never used"
          )}{" "}
          · {local ? "The installation’s own" : expiresAt ? `Expires ${day(expiresAt)}` : "Does not expire"}
        </>
      }
    >
      {!local && (
        <ConfirmButton
          look="danger"
          aria-label={`Revoke ${name}`}
          label="Revoke the token"
          consequence={`Whatever uses “${name}” stops working at once. It is ${login}’s, and its id is ${id}.`}
          onConfirm={onRevoke}
        >
          Revoke
        </ConfirmButton>
      )}
    </Row>
  );
}

export function TokensPage(): ReactNode {
  const tokens = useLive("token.list", {}, changesAccess);
  const { refusal, attempt } = useAttempt(tokens.reload);
  const [making, setMaking] = useState(false);
  const [made, setMade] = useState<string | null>(null);

  useEffect(() => {
    // If this fails too, the next visit or the next new token tries again.
    if (!making) revokeUnseenToken().catch(() => {});
  }, [making]);

  function show(token: string): void {
    setMaking(false);
    setMade(token);
    tokens.reload();
  }

  if (!tokens.data) return <Pending live={tokens} />;
  return (
    <div className="space-y-4">
      <ListIntro text="A token lets the CLI, a script or your own agent act as you.">
        <Button look="primary" onClick={() => setMaking(true)}>
          New token
        </Button>
      </ListIntro>
      <Refused refusal={refusal} />
      {tokens.data.length === 0 ? (
        <Empty title="No tokens yet">
          <p>Make one to use the CLI from your own machine.</p>
        </Empty>
      ) : (
        <Rows label="Tokens">
          {tokens.data.map((token) => (
            <TokenRow
              key={token.id}
              token={token}
              onRevoke={() => attempt(() => call("token.revoke", { id: token.id }))}
            />
          ))}
        </Rows>
      )}
      {making && <TokenDialog onMade={show} onClose={() => setMaking(false)} />}
      {made && (
        <ShownOnce title="Your new token" label="Token" value={made} onClose={() => setMade(null)}>
          Send it as a bearer token, or give it to <code>beeverforge login {location.origin}</code>.
        </ShownOnce>
      )}
    </div>
  );
}
