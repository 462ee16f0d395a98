import type { ReactNode } from "react";
import { columnLabels } from "../../../core/contracts/card.ts";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { DeliveryBadge } from "../releases/delivery-badge.tsx";
import { useMay } from "../shell/installation.tsx";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Link } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";
import { Section } from "../ui/text.tsx";

export type Wish = OutputOf<"product.show">;

const states: Record<Wish["state"], [Tone, string]> = {
  drafting: ["plain", "Being talked over"],
  building: ["accent", "Being built"],
  delivered: ["warn", "Delivered"],
  faulty: ["bad", "Does not work"],
  accepted: ["good", "Works"],
  dropped: ["plain", "Given up"],
};

export function StateBadge({ state }: Pick<Wish, "state">): ReactNode {
  const [tone, label] = states[state];
  return <Badge tone={tone}>{label}</Badge>;
}

const answers: Partial<Record<Wish["state"], string>> = {
  faulty: "said that it does not work",
  accepted: "said that it works",
  dropped: "gave it up",
};

/** Whose wish it is, and who answered for it. */
export function peopleOf({
  requester,
  answeredBy,
  state,
}: Pick<Wish, "requester" | "answeredBy" | "state">): string {
  const answer = answeredBy && answers[state];
  return `For ${requester}${answer ? ` · ${answeredBy} ${answer}` : ""}`;
}

export const deliveredOf = (cards: Wish["cards"]): string =>
  `${cards.filter(({ delivered }) => delivered).length} of ${cards.length} delivered`;

export function Progress({
  wish: { project, cards, state },
  onChange,
}: {
  wish: Wish;
  onChange(): void;
}): ReactNode {
  const { busy, refusal, attempt } = useAttempt(onChange);
  const may = useMay();
  if (cards.length === 0) return null;
  const unstarted = cards.filter(({ column }) => column === "backlog");

  const start = (): Promise<unknown> =>
    call("cards.move", { project, cards: unstarted.map(({ id }) => id), column: "todo" });

  return (
    <Section title="Cards">
      <p className="text-muted">{deliveredOf(cards)}</p>
      <ul className="box divide-y">
        {cards.map(({ id, title, column, delivered, delivery }) => (
          <li key={id} className="flex items-center justify-between gap-3 px-4 py-2.5">
            <Link href={cardPath(project, id)} className="min-w-0 hover:underline">
              <span className="text-muted">#{id}</span> {inert(title)}
            </Link>
            {delivered || (delivery && column === "done") ? (
              <DeliveryBadge state={delivery ?? "delivered"} />
            ) : (
              <Badge tone={["needs_action", "done"].includes(column) ? "warn" : "plain"}>
                {column === "done" ? "Not delivered" : columnLabels[column]}
              </Badge>
            )}
          </li>
        ))}
      </ul>
      {state === "building" && unstarted.length > 0 && may("operator") && (
        <Button look="primary" disabled={busy} onClick={() => attempt(start)}>
          Move {unstarted.length === 1 ? "it" : "them"} to To do
        </Button>
      )}
      <Refused refusal={refusal} />
    </Section>
  );
}
