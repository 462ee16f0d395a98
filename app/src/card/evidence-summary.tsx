import {
  CircleCheck,
  CircleX,
  Coins,
  FileDiff,
  GitMerge,
  GitPullRequest,
  Images,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { CardDetail, JobDetail } from "../../../core/contracts/views.ts";
import { pullName } from "../../../core/formats/pulls/names.ts";
import { inert } from "../../../core/formats/text.ts";
import { jobCost } from "../ui/cost.ts";
import { Link } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { counted } from "./counted.ts";

interface Chip {
  text: string;
  /** The link's target, which is appended to the card's own address. */
  to: string;
  icon: LucideIcon;
  colour?: string;
}

const good = { icon: CircleCheck, colour: "text-good" };
const bad = { icon: CircleX, colour: "text-bad" };
const doubtful = { icon: TriangleAlert, colour: "text-warn" };

function gatesChip({ gates }: JobDetail): Chip | null {
  const to = "&at=gates";
  const red = gates.filter(({ passed }) => !passed);
  if (gates.length === 0) return null;
  if (red.length === 0) return { ...good, to, text: `${counted(gates.length, "gate")} passed` };
  const which = red.length === 1 ? `Gate ${inert(red[0]?.name ?? "")}` : counted(red.length, "gate");
  return { ...(red.some(({ blocking }) => blocking) ? bad : doubtful), to, text: `${which} failed` };
}

function previewChip({ previewCheck }: JobDetail): Chip | null {
  const to = "&tab=pages";
  if (!previewCheck) return null;
  const { problem, untaken, faults, pages, changed, doubtful: unsure, errors, key } = previewCheck;
  if (problem) return { ...bad, to, text: "Preview does not run" };
  if (faults.length > 0) return { ...bad, to, text: `${counted(faults.length, "page")} broken` };
  if (untaken) return { ...bad, to, text: "Pictures could not be taken" };
  if (pages === 0) return { ...good, to: `&tab=log&step=${key}`, text: "Preview starts" };
  const parts = [
    changed.length > 0 && `${changed.length} of ${counted(pages, "page")} changed`,
    unsure.length > 0 && `${counted(unsure.length, "page")} to check`,
    errors > 0 && counted(errors, "new console error"),
  ].filter(Boolean);
  if (parts.length === 0) return { ...good, to, text: `${counted(pages, "page")} unchanged` };
  const look = errors + unsure.length > 0 ? doubtful : { icon: Images, colour: "text-accent" };
  return { ...look, to, text: parts.join(", ") };
}

function reviewChip({ review }: JobDetail): Chip | null {
  const to = "&at=review";
  if (!review) return null;
  const { verdict, criteria, findings } = review;
  const unmet = criteria.filter(({ passed }) => !passed).length;
  if (verdict === "none") return { ...doubtful, to, text: "Review gave no verdict" };
  if (verdict === "reject") return { ...bad, to, text: "Review rejected" };
  if (unmet > 0) return { ...doubtful, to, text: `Review: ${unmet} of ${criteria.length} criteria not met` };
  const but = findings.length > 0 ? `, with ${counted(findings.length, "finding")}` : "";
  return { ...good, to, text: `Review approved${but}` };
}

function chipsOf(job: JobDetail): Chip[] {
  const { change, pullRequest, merged } = job;
  return [
    gatesChip(job),
    previewChip(job),
    reviewChip(job),
    change && {
      icon: FileDiff,
      to: "&tab=diff",
      text: `${counted(change.files, "file")}, ${counted(change.lines, "line")}`,
    },
    { icon: Coins, to: "&at=timeline", text: jobCost(job) },
    pullRequest && {
      icon: merged ? GitMerge : GitPullRequest,
      to: pullRequest.body ? "&tab=pull" : "&at=delivery",
      text: pullName(pullRequest),
    },
  ].filter((chip) => chip !== null);
}

/** What is known of a card's change, in one wrapped row. Each chip leads to its part of the card's page. */
export function EvidenceSummary({ card: { project, id, job } }: { card: CardDetail }): ReactNode {
  if (!job) return null;
  return (
    <ul aria-label="Evidence" className="flex flex-wrap gap-1.5">
      {chipsOf(job).map(({ text, to, icon: Icon, colour = "text-muted" }) => (
        <li key={to} className="min-w-0">
          <Link
            href={cardPath(project, id) + to}
            className="flex min-h-6 pointer-coarse:min-h-8 items-center gap-1.5 rounded-full border bg-surface px-2.5 text-xs hover:bg-sunken"
          >
            <Icon aria-hidden className={`size-3.5 shrink-0 ${colour}`} />
            {text}
          </Link>
        </li>
      ))}
    </ul>
  );
}
