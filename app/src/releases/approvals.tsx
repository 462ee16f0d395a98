import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Link } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

const deeds: Record<string, { did: string; tone: Tone }> = {
  approve: { did: "approved", tone: "good" },
  reject: { did: "rejected", tone: "bad" },
  rollback: { did: "rolled back to", tone: "warn" },
  merge: { did: "approved the merge of", tone: "plain" },
};

interface Props {
  project: string;
  approvals: OutputOf<"releases">["decisions"];
  none: string;
}

export function Approvals({ project, approvals, none }: Props): ReactNode {
  if (approvals.length === 0) return <p className="text-muted">{none}</p>;
  return (
    <ul className="box divide-y">
      {approvals.map(({ card, title, option, person, at, commit, tag, note }) => (
        <li key={`${card} ${at}`} className="space-y-0.5 px-4 py-2.5">
          <div className="flex items-baseline gap-2">
            <Link href={cardPath(project, card)} className="mr-auto font-medium hover:underline">
              {inert(title)} <span className="font-normal text-muted">#{card}</span>
            </Link>
            {(tag || option === "reject") && (
              <Badge tone={deeds[option]?.tone}>{inert(tag ?? "Rejected")}</Badge>
            )}
            <Ago at={at} />
          </div>
          <p className="text-muted">
            {person} {deeds[option]?.did} <code className="text-xs">{short(commit ?? "")}</code>
          </p>
          {note && <Prose className="line-clamp-3 border-l-2 pl-2 text-muted">{note}</Prose>}
        </li>
      ))}
    </ul>
  );
}
