import type { ReactNode } from "react";
import type { NoticeView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { Link } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

export function Notices({ notices }: { notices: NoticeView[] }): ReactNode {
  return (
    <ul className="box divide-y overflow-hidden">
      {notices.map(({ project, card, title, message, at }) => (
        <li key={`${project} ${card} ${at}`}>
          <Link href={cardPath(project, card)} className="block px-4 py-3 -outline-offset-2 hover:bg-sunken">
            <div className="flex items-baseline justify-between gap-3">
              <p>
                <span className="mr-2 font-medium">{inert(title)}</span>{" "}
                <span className="inline-block text-muted text-xs">
                  {project} #{card}
                </span>
              </p>
              <Ago at={at} />
            </div>
            <Prose className="mt-0.5 line-clamp-3 text-muted">{message}</Prose>
          </Link>
        </li>
      ))}
    </ul>
  );
}
