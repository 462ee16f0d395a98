import { type ReactNode, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { changesAccess, useLive } from "../api/use-live.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmButton } from "../ui/dialog.tsx";
import { CopyField } from "../ui/forms/copy-field.tsx";
import { Refused } from "../ui/states.tsx";
import { Section } from "../ui/text.tsx";
import { useKey } from "./lost-replies.ts";
import { ListIntro, Row, Rows } from "./rows.tsx";

const commands: Record<string, string> = { slack: "/beeverforge link ", telegram: "/link " };

/** This shows only if an add-on provides a chat, or if links from an earlier one remain. */
export function ChatLinks(): ReactNode {
  const chats = useLive("adapters", {}).data?.channel?.filter((kind) => kind !== "panel") ?? [];
  const { data: links = [], reload } = useLive("chat.links", {}, changesAccess);
  const [issued, setIssued] = useState<OutputOf<"chat.code">>();
  const { busy, refusal, attempt } = useAttempt(reload);
  const [key, renewKey] = useKey();
  const mayLink = useMay()("operator") && chats.length > 0;
  if (!mayLink && links.length === 0) return null;
  return (
    <Section title="Chat">
      <ListIntro text="A linked chat user answers waits as you, with your rights. Releases stay in the panel.">
        <Button
          disabled={busy || !mayLink}
          onClick={() => attempt(() => call("chat.code", { key }).then(setIssued).then(renewKey))}
        >
          Get a code
        </Button>
      </ListIntro>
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
              key={`${channel} ${userId} ${login}`}
              name={inert(userName)}
              detail={`${channel} ${userId}, answers as ${login}`}
            >
              <ConfirmButton
                look="danger"
                aria-label={`Unlink ${inert(userName)}`}
                label="Unlink the chat user"
                consequence={`${inert(userName)} in ${channel} can no longer answer as ${login}.`}
                onConfirm={() => attempt(() => call("chat.unlink", { channel, userId }))}
              >
                Unlink
              </ConfirmButton>
            </Row>
          ))}
        </Rows>
      )}
      <Refused refusal={refusal} />
    </Section>
  );
}
