import { type ReactNode, useEffect, useRef, useState } from "react";
import { call } from "../api/call.ts";
import { changesRoles, useLive, useSteady } from "../api/use-live.ts";
import { Composer } from "../talk/composer.tsx";
import { Turn } from "../talk/turn.tsx";
import { Button } from "../ui/button.tsx";
import { Pending } from "../ui/states.tsx";
import { Proposal } from "./proposal.tsx";

const PAGE_ENTRIES = 30;

/** The conversation about a card, or without one about the project. */
export function Thread({ project, card }: { project: string; card?: number }): ReactNode {
  const [limit, setLimit] = useState(PAGE_ENTRIES);
  const live = useSteady(useLive("lead.thread", { project, card, limit }, changesRoles(project)));
  const list = useRef<HTMLOListElement>(null);
  const isRead = live.data !== undefined;
  useEffect(() => {
    const newest = isRead && list.current?.lastElementChild;
    if (!newest) return;
    // Scrolls to the field for a question, and then to the newest entry, which wins if both do not fit.
    for (const part of [list.current?.nextElementSibling, newest]) part?.scrollIntoView({ block: "nearest" });
  }, [isRead]);
  if (!live.data) return <Pending live={live} />;
  const { earlier = 0 } = live.data;
  return (
    <div className="max-w-3xl space-y-4">
      <p className="text-muted">
        The tech-lead reads {card ? "this card's journal, logs and diff" : "the board"}, and the code. It
        changes nothing until somebody confirms a proposal.
      </p>
      {earlier > 0 && (
        <Button onClick={() => setLimit(limit + PAGE_ENTRIES)}>Show earlier entries ({earlier} left)</Button>
      )}
      <ol ref={list} aria-label="Conversation" className="space-y-4 *:scroll-mt-24 empty:hidden">
        {live.data.exchanges.map((exchange) => (
          <Turn key={exchange.id} exchange={exchange} speaker={exchange.person ? "Tech-lead" : "Diagnosis"}>
            <Proposal exchange={exchange} onChange={live.reload} />
          </Turn>
        ))}
      </ol>
      <Composer
        draft={`${project}:${card ?? ""}:question`}
        label="Your question"
        submit="Ask"
        name="question"
        send={(question, key) => call("lead.ask", { project, card, question, key })}
        onSent={live.reload}
      />
    </div>
  );
}
