import type { ReactNode } from "react";
import { changesRoles, useLive } from "../api/use-live.ts";
import { Reply } from "../talk/turn.tsx";
import { Clock } from "../ui/time.tsx";
import { Proposal } from "./proposal.tsx";

interface Props {
  project: string;
  card: number;
  wait: number;
  onChange(): void;
}

/** Shows the tech-lead's diagnosis of an open wait. It is below the options, so its arrival moves no button. */
export function Advice({ project, card, wait, onChange }: Props): ReactNode {
  const { data } = useLive(
    "lead.thread",
    { project, card },
    (signal) => changesRoles(project)(signal) && (signal.topic !== "card" || signal.card === card),
  );
  const diagnosis = data?.exchanges.findLast((it) => it.wait === wait);
  if (data?.retryAt)
    return (
      <p className="text-muted">
        Unless somebody answers, the tech-lead tries this again at <Clock at={data.retryAt} />.
      </p>
    );
  return (
    diagnosis && (
      <section aria-label={`Diagnosis of ${project} #${card}`} className="border-t pt-3">
        <Reply exchange={diagnosis} speaker="The tech-lead's diagnosis">
          <Proposal exchange={diagnosis} onChange={onChange} />
        </Reply>
      </section>
    )
  );
}
