import type { ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";
import { Link } from "../ui/link.tsx";
import { Ago } from "../ui/time.tsx";

export interface Entry {
  href: string;
  title: string;
  about: string;
  detail?: string | null;
  at?: string;
}

/** Lists the first few of `count` entries. */
export function Entries({ count, entries }: { count: number; entries: Entry[] }): ReactNode {
  return (
    <ul className="box divide-y overflow-hidden">
      {entries.map(({ href, title, about, detail, at }) => (
        <li key={`${about} ${at}`}>
          <Link href={href} className="block px-3 py-2 -outline-offset-2 hover:bg-sunken">
            <span className="flex items-baseline justify-between gap-3">
              <span className="truncate font-medium">{inert(title)}</span>
              {at && <Ago at={at} />}
            </span>
            <span className="line-clamp-2 text-muted text-xs">
              {about}
              {detail && ` · ${inert(detail)}`}
            </span>
          </Link>
        </li>
      ))}
      {count > entries.length && (
        <li className="px-3 py-2 text-muted text-xs">
          and {(count - entries.length).toLocaleString("en")} more
        </li>
      )}
    </ul>
  );
}
