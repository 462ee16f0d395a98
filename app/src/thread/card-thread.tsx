import { type ReactNode, useState } from "react";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { Attachments } from "../attachments/attachments.tsx";
import { Button } from "../ui/button.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Refused } from "../ui/states.tsx";
import { Scrolling, Section } from "../ui/text.tsx";
import { Entry } from "./entry.tsx";
import { MessageBox } from "./message-box.tsx";
import type { LiveThread } from "./use-thread.ts";

const PAGE_ENTRIES = 20;

/** The ticket, all that has been said about it since, and the box to write in. */
export function CardThread({ card, live }: { card: CardDetail; live: LiveThread }): ReactNode {
  const { data: thread, refusal, reload } = live;
  const { entries = [], attachments = [] } = thread ?? {};
  const [shown, setShown] = useState(PAGE_ENTRIES);
  const hidden = entries.length - shown;
  const filesOf = (entry: number | null): ReactNode => (
    <Attachments card={card} attachments={attachments.filter((it) => it.entry === entry)} onChange={reload} />
  );
  return (
    <>
      <Section title="Ticket">
        {card.body.trim() ? (
          <Scrolling label="The ticket's text" className="box max-h-96 px-4 py-3">
            <Markdown>{card.body}</Markdown>
          </Scrolling>
        ) : (
          <p className="text-muted">It has only a title.</p>
        )}
        {filesOf(null)}
      </Section>
      <Section id="thread" title="Thread">
        {hidden > 0 && (
          <Button onClick={() => setShown(shown + PAGE_ENTRIES)}>Show earlier ({hidden} left)</Button>
        )}
        <ol aria-live="polite" className="space-y-2 empty:hidden">
          {entries.slice(-shown).map((entry) => (
            <Entry key={entry.id} entry={entry} thread={entries}>
              {filesOf(entry.id)}
            </Entry>
          ))}
        </ol>
        {thread ? (
          <MessageBox card={card} thread={thread} onChange={reload} />
        ) : (
          <Refused refusal={refusal} />
        )}
      </Section>
    </>
  );
}
