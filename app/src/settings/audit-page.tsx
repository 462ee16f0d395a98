"use client";

import { type ReactNode, useState } from "react";
import { actedThrough } from "../../../core/contracts/people.ts";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import { useLive, useSteady } from "../api/use-live.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { SearchField } from "../ui/forms/search-field.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";

const PAGE_ENTRIES = 50;

function Entry({ entry }: { entry: OutputOf<"audit.list">[number] }): ReactNode {
  const { at, person, action, title, details, refusal } = entry;
  return (
    <li className="space-y-1 px-4 py-2.5">
      <p className="flex flex-wrap items-baseline gap-x-2">
        <span className="font-medium">{inert(title)}</span>
        <code className="text-muted text-xs">{inert(action)}</code>
        {refusal && <Badge tone="bad">Refused</Badge>}
        <time dateTime={at} className="ml-auto text-muted text-xs">
          {new Date(at).toLocaleString()}
        </time>
      </p>
      <p className="text-muted text-xs">
        By <span className="font-medium text-ink">{inert(person)}</span> {inert(actedThrough(entry))}
      </p>
      {details.length > 0 && (
        <dl className="flex flex-wrap gap-x-4 gap-y-0.5 text-xs">
          {details.map(({ label, value }) => (
            <div key={label + value} className="min-w-0">
              <dt className="inline text-muted">{inert(label)}:</dt>{" "}
              <dd className="inline">{inert(value)}</dd>
            </div>
          ))}
        </dl>
      )}
      {refusal && <Prose className="text-bad text-xs">{refusal}</Prose>}
    </li>
  );
}

export function AuditPage(): ReactNode {
  const [search, setSearch] = useState("");
  /** The last entry of each page that has been turned. */
  const [turned, setTurned] = useState<number[]>([]);
  const live = useSteady(useLive("audit.list", { search, before: turned.at(-1), limit: PAGE_ENTRIES + 1 }));
  if (!live.data) return <Pending live={live} />;
  const entries = live.data.slice(0, PAGE_ENTRIES);
  const last = live.data.length > PAGE_ENTRIES && entries.at(-1);

  function find(words: string): void {
    setSearch(words);
    setTurned([]);
  }

  return (
    <div className="space-y-3">
      <div className="flex flex-wrap gap-2">
        <SearchField label="Search the log" value={search} onChange={find} />
        <div className="ml-auto flex gap-2">
          <Button onClick={() => (turned.length > 0 ? setTurned(turned.slice(0, -1)) : live.reload())}>
            Newer
          </Button>
          <Button disabled={!last} onClick={() => last && setTurned([...turned, last.id])}>
            Older
          </Button>
        </div>
      </div>
      {entries.length === 0 ? (
        <Empty title={search ? "No entry matches" : "Nobody has changed anything yet"} />
      ) : (
        <ul aria-label="Audit log" className="box divide-y">
          {entries.map((entry) => (
            <Entry key={entry.id} entry={entry} />
          ))}
        </ul>
      )}
    </div>
  );
}
