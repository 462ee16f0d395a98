"use client";

import { Plus } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { type Column, columns } from "../../../core/contracts/card.ts";
import { changesCards, useLive, useSteady } from "../api/use-live.ts";
import { PauseButton, PauseNotice } from "../pickup/pickup.tsx";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { ProjectFrame } from "../shell/project-frame.tsx";
import { NewCard } from "../ticket/new-card.tsx";
import { Button } from "../ui/button.tsx";
import { setQuery } from "../ui/routes.ts";
import { SearchField } from "../ui/search-field.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";
import { useShortcut } from "../ui/use-shortcut.ts";
import { Columns } from "./columns.tsx";
import { lanesOf } from "./lanes.ts";
import { RestrictOffer } from "./restrict-offer.tsx";

const FIRST_CARDS = 20;
const MORE_CARDS = 50;

function Board({ project }: { project: string }): ReactNode {
  const query = useSearchParams();
  const [search, setSearch] = useState(query.get("search")?.slice(0, 200) ?? "");
  const [opened, setOpened] = useState<Partial<Record<Column, number>>>({});
  const shown = (column: Column): number => opened[column] ?? FIRST_CARDS;
  const limits = Object.fromEntries(columns.map((column) => [column, shown(column) + 1]));
  const board = useSteady(useLive("board", { project, search, limits }, changesCards(project)));
  const mayWrite = useMay()("operator");
  const problem = useInstallation().projects.data?.find(({ name }) => name === project)?.problem;
  const write = (): void => setQuery({ new: "card" });
  useShortcut("c", () => mayWrite && write());

  function find(words: string): void {
    setSearch(words);
    setQuery({ search: words || null });
  }

  if (!board.data) return <Pending live={board} />;
  const empty = board.data.every(({ total }) => total === 0);
  return (
    <div className="flex flex-col gap-3 sm:h-[calc(100dvh-11rem)] lg:h-[calc(100dvh-8rem)]">
      <div className="flex flex-wrap items-center gap-2">
        <SearchField label="Search cards" value={search} onChange={find} />
        <div className="flex gap-2 empty:hidden sm:ml-auto">
          <PauseButton project={project} />
          {mayWrite && (
            <Button look="primary" aria-keyshortcuts="c" onClick={write}>
              <Plus size={14} />
              New card
            </Button>
          )}
        </div>
      </div>
      {problem && (
        <div role="alert">
          <Prose className="rounded-lg border border-warn/40 bg-warn-soft px-4 py-3">{`This board may be out of date. ${problem}`}</Prose>
        </div>
      )}
      <PauseNotice />
      <PauseNotice project={project} />
      <RestrictOffer project={project} />
      {empty ? (
        <Empty title={search ? "No card matches" : "No cards yet"}>
          <p>
            {search
              ? "The search looks at titles and numbers."
              : "Write a ticket with New card. The factory takes the top card in To do."}
          </p>
        </Empty>
      ) : (
        <Columns
          project={project}
          lanes={lanesOf(board.data, shown)}
          reload={board.reload}
          onMore={(column) => setOpened({ ...opened, [column]: shown(column) + MORE_CARDS })}
        />
      )}
      {query.has("new") && (
        <NewCard project={project} onChange={board.reload} onClose={() => setQuery({ new: null })} />
      )}
    </div>
  );
}

export function BoardPage(): ReactNode {
  return <ProjectFrame>{(project) => <Board project={project} />}</ProjectFrame>;
}
