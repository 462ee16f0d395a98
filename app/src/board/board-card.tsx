import type { ReactNode } from "react";
import { type Column, columnLabels } from "../../../core/contracts/card.ts";
import type { CardView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { jobCost } from "../ui/cost.ts";
import { Link } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";
import { otherQueue } from "./queues.ts";

interface Props {
  card: CardView;
  first: boolean;
  onChange(): void;
}

export function BoardCard({ card, first, onChange }: Props): ReactNode {
  const { project, id, title, column, blocked, job } = card;
  const { refusal, attempt } = useAttempt(onChange);
  const target = useMay()("operator") && otherQueue[column];
  const status = blocked ?? job?.wait?.message ?? job?.status;
  const move = (to: Column, top: boolean): Promise<void> =>
    attempt(() => call("card.move", { project, card: id, column: to, top }));
  return (
    <li
      className={`box relative mt-1.5 space-y-1 p-2.5 hover:border-edge ${job?.wait ? "border-warn/50" : ""}`}
    >
      <p className="flex justify-between gap-2 text-muted text-xs">
        <span>#{id}</span>
        {job && <span>{jobCost(job)}</span>}
      </p>
      <Link href={cardPath(project, id)} className="line-clamp-3 font-medium after:absolute after:inset-0">
        {inert(title)}
      </Link>
      {status && <p className="line-clamp-5 whitespace-pre-line text-muted text-xs">{inert(status)}</p>}
      {target && (
        <div className="relative -mx-1.5 -mb-1 flex w-fit flex-wrap">
          <Button look="quiet" onClick={() => move(target, false)}>
            Move to {columnLabels[target]}
          </Button>
          {!first && (
            <Button look="quiet" aria-label="Move to the top" onClick={() => move(column, true)}>
              ↑ Top
            </Button>
          )}
        </div>
      )}
      <Refused refusal={refusal} />
    </li>
  );
}
