"use client";

import { type ReactNode, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import { useLive, useSteady } from "../api/use-live.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { SearchField } from "../ui/search-field.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";

const PAGE_ENTRIES = 50;
const INPUT_UNITS = 2000;

const inputText = (input: unknown): string =>
  Object.entries(input ?? {})
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join("  ")
    .replace(new RegExp(`^(.{${INPUT_UNITS}}).+`, "su"), "$1…");

function Entry({
  entry: { at, person, action, input, refusal },
}: {
  entry: OutputOf<"audit.list">[number];
}): ReactNode {
  return (
    <li className="space-y-0.5 px-4 py-2.5">
      <p className="flex flex-wrap items-baseline gap-x-2">
        <span className="font-medium">{inert(person)}</span>
        <code>{inert(action)}</code>
        {refusal && <Badge tone="bad">Refused</Badge>}
        <time dateTime={at} className="ml-auto text-muted text-xs">
          {new Date(at).toLocaleString()}
        </time>
      </p>
      <Prose className="font-mono text-muted text-xs">{inputText(input)}</Prose>
      {refusal && <Prose className="text-xs">{refusal}</Prose>}
    </li>
  );
}

export function AuditPage(): ReactNode {
  const [search, setSearch] = useState("");
  /** The last entry of each page that has been turned. */
  const [turned, setTurned] = useState<number[]>([]);
  const live = useSteady(
    useLive("audit.list", { search, before: turned.at(-1), limit: PAGE_ENTRIES + 1 }, () => false),
  );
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
