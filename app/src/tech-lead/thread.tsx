import type { ReactNode } from "react";
import { call } from "../api/call.ts";
import { changesRoles, useLive } from "../api/use-live.ts";
import { Composer } from "../talk/composer.tsx";
import { Turn } from "../talk/turn.tsx";
import { Pending } from "../ui/states.tsx";
import { Proposal } from "./proposal.tsx";

/** The conversation about a card, or without one about the project. */
export function Thread({ project, card }: { project: string; card?: number }): ReactNode {
  const live = useLive("lead.thread", { project, card }, changesRoles(project));
  if (!live.data) return <Pending live={live} />;
  return (
    <div className="max-w-3xl space-y-4">
      <p className="text-muted">
        The tech-lead reads {card ? "this card's journal, logs and diff" : "the board"}, and the code. It
        changes nothing until somebody confirms a proposal.
      </p>
      <ol aria-label="Conversation" className="space-y-4 empty:hidden">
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
        send={(question) => call("lead.ask", { project, card, question })}
        onSent={live.reload}
      />
    </div>
  );
}
