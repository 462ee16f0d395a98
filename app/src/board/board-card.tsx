import { useSortable } from "@dnd-kit/react/sortable";
import { Link2, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { CardView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { jobCost } from "../ui/cost.ts";
import { Link } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import type { Lane } from "./lanes.ts";
import { MoveMenu } from "./move-menu.tsx";
import { otherQueue } from "./queues.ts";
import type { Moves } from "./use-moves.ts";

const SHOWN_DEPENDENCIES = 6;

function Dependencies({ card: { project, dependsOn } }: { card: CardView }): ReactNode {
  const more = dependsOn.length - SHOWN_DEPENDENCIES;
  return (
    <p className="flex flex-wrap items-center gap-x-1 text-muted text-xs">
      <Link2 size={12} />
      After
      {dependsOn.slice(0, SHOWN_DEPENDENCIES).map((id) => (
        <Link key={id} href={cardPath(project, id)} className="link relative min-w-6 py-1">
          #{id}
        </Link>
      ))}
      {more > 0 && `and ${more} more`}
    </p>
  );
}

interface Props {
  card: CardView;
  lane: Lane;
  index: number;
  /** Only for those who may. */
  onMove?: Moves["move"];
}

export function BoardCard({ card, lane, index, onMove }: Props): ReactNode {
  const { project, id, title, dependsOn, parent, blocked, job } = card;
  const other = onMove && otherQueue[lane.column];
  const { ref, isDragging } = useSortable({ id, index, group: lane.column, disabled: !other });
  const status = blocked ?? (job?.wait?.message ?? job?.status)?.split("\n")[0];
  const working = job && !job.wait && !job.outcome;
  return (
    <li
      ref={ref}
      className={`box relative space-y-1 px-2.5 py-2 outline-accent has-[[data-card]:focus-visible]:outline-2 ${job?.wait ? "border-warn/60" : "hover:border-edge"} ${isDragging ? "shadow-xl" : "shadow-xs"}`}
    >
      <div className="flex min-h-5 items-center gap-1.5 text-muted text-xs">
        <span className="shrink-0">#{id}</span>
        {parent && <span className="truncate">of #{parent}</span>}
        {working && <LoaderCircle size={12} className="shrink-0 text-accent motion-safe:animate-spin" />}
        {job && <span className="ml-auto truncate">{jobCost(job)}</span>}
        {other && <span className="ml-auto w-5 shrink-0" />}
      </div>
      <Link
        href={cardPath(project, id)}
        data-card={id}
        draggable={false}
        className="line-clamp-3 font-medium outline-none [-webkit-touch-callout:none] after:absolute after:inset-0"
      >
        {inert(title)}
      </Link>
      {dependsOn.length > 0 && otherQueue[lane.column] && <Dependencies card={card} />}
      {status && (
        <p
          className={`whitespace-pre-line text-xs ${job?.wait ? "text-warn" : "text-muted"} ${blocked ? "line-clamp-6" : "line-clamp-3"}`}
        >
          {inert(status)}
        </p>
      )}
      {other && (
        <div className="absolute top-1 right-1 pointer-coarse:top-0 pointer-coarse:right-0">
          <MoveMenu id={id} lane={lane} index={index} other={other} onMove={onMove} />
        </div>
      )}
    </li>
  );
}
