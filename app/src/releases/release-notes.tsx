import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import type { ReleaseNotes as Notes } from "../../../core/contracts/releases/notes.ts";
import { captionsOf } from "../../../core/formats/release-notes.ts";
import { inert } from "../../../core/formats/text.ts";
import { useInstallation } from "../shell/installation.tsx";
import { Link } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { Prose, Scrolling } from "../ui/text.tsx";

/** Summaries are shown as plain text, because Markdown could hide some of what is approved. */
export function ReleaseNotes({ project, notes }: { project: string; notes: Notes }): ReactNode {
  const { heading, onCards, commits, onCommits } = captionsOf(notes);
  const settings = useInstallation().projects.data?.find(({ name }) => name === project);
  return (
    <div className="rounded-lg border">
      <p className="flex flex-wrap items-baseline gap-x-1.5 border-b px-4 py-2">
        <span className="font-semibold">Release notes</span>
        <span className="text-muted text-xs">
          as they go into the tag{settings?.publishReleases && " and the forge's release"}
        </span>
      </p>
      <Scrolling label="Release notes" className="max-h-72 px-4 py-3">
        <p className="font-medium">{inert(heading)}</p>
        {onCards && <p className="text-muted text-xs">{onCards}</p>}
        <ul className="space-y-2">
          {notes.cards.map(({ card, title, remark, summary }) => (
            <li key={card} className="space-y-1">
              <p>
                <Link href={cardPath(project, card)} className="hover:underline">
                  <span className="text-muted">Card {card}:</span> {inert(title)}
                </Link>
                {remark && <span className="text-muted"> ({remark})</span>}
              </p>
              {summary && (
                <blockquote className="border-edge border-l-2 border-dashed pl-3 text-muted">
                  <Prose>{summary}</Prose>
                </blockquote>
              )}
            </li>
          ))}
        </ul>
        {notes.commits.length > 0 && (
          <>
            <p className="pt-1 font-medium">{commits}</p>
            {onCommits && <p className="text-muted text-xs">{onCommits}</p>}
            <ul className="space-y-1">
              {notes.commits.map(({ commit, subject }) => (
                <li key={commit} className="flex items-baseline gap-2">
                  <code className="shrink-0 text-muted text-xs">{short(commit)}</code>
                  <span className="min-w-0">{inert(subject)}</span>
                </li>
              ))}
            </ul>
          </>
        )}
      </Scrolling>
    </div>
  );
}
