import { type ReactNode, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { changesAccess, useLive } from "../api/use-live.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { Refused } from "../ui/states.tsx";
import { Section } from "../ui/text.tsx";
import { Lead, Row, Rows } from "./rows.tsx";

const commands: Record<string, string> = { slack: "/beeverforge link ", telegram: "/link " };

/** Only where an add-on brings a chat, or has left links behind. */
export function ChatLinks(): ReactNode {
  const chats = useLive("adapters", {}, () => false).data?.channel?.filter((kind) => kind !== "panel") ?? [];
  const { data: links = [], reload } = useLive("chat.links", {}, changesAccess);
  const [issued, setIssued] = useState<OutputOf<"chat.code">>();
  const { busy, refusal, attempt } = useAttempt(reload);
  const mayLink = useMay()("operator") && chats.length > 0;
  if (!mayLink && links.length === 0) return null;
  return (
    <Section title="Chat">
      <Lead text="A linked chat user answers waits as you, with your rights. Releases stay in the panel.">
        <Button
          disabled={busy || !mayLink}
          onClick={() => attempt(() => call("chat.code", {}).then(setIssued))}
        >
          Get a code
        </Button>
      </Lead>
      {issued && (
        <div className="max-w-xl space-y-2">
          <p>Send it to the bot within {issued.minutes} minutes. It works once, for whoever sends it.</p>
          {chats.map((chat) => (
            <div key={chat}>
              <p className="font-medium capitalize">{chat}</p>
              <CopyField label={`For ${chat}`} value={`${commands[chat] ?? ""}${issued.code}`} />
            </div>
          ))}
        </div>
      )}
      {links.length > 0 && (
        <Rows label="Chat links">
          {links.map(({ channel, userId, userName, login }) => (
            <Row
              key={`${channel} ${userId}`}
              name={inert(userName)}
              detail={`${channel} ${userId}, answers as ${login}`}
            >
              <Button disabled={busy} onClick={() => attempt(() => call("chat.unlink", { channel, userId }))}>
                Unlink
              </Button>
            </Row>
          ))}
        </Rows>
      )}
      <Refused refusal={refusal} />
    </Section>
  );
}
