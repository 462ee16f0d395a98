"use client";

import { Archive, ArrowLeft, FolderInput, ListChecks, Plus } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { PauseButton, PauseNotice } from "../pickup/pickup.tsx";
import { useMay, useProject } from "../shell/installation.tsx";
import { ProjectFrame } from "../shell/project-frame.tsx";
import { ImportTickets } from "../ticket/import-tickets.tsx";
import { NewCard } from "../ticket/new-card.tsx";
import { Button, ButtonLink } from "../ui/button.tsx";
import { SearchField } from "../ui/forms/search-field.tsx";
import { Remedy } from "../ui/remedy.tsx";
import { boardPath, setQuery } from "../ui/routes.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { useShortcut } from "../ui/use-shortcut.ts";
import { Columns } from "./columns.tsx";
import { RestrictOffer } from "./restrict-offer.tsx";
import { useBoard } from "./use-board.ts";

function emptyText(search: string, archived: boolean): [title: string, text: string] {
  if (search) return ["No card matches", "The search looks at titles and numbers."];
  if (archived) return ["No card is archived", "Archive a card from its menu, or select several."];
  return ["No cards yet", "Write a ticket with New card. The factory takes the top card in To do."];
}

function Board({ project, archived }: { project: string; archived: boolean }): ReactNode {
  const query = useSearchParams();
  const [search, setSearch] = useState(query.get("search")?.slice(0, 200) ?? "");
  const [selecting, setSelecting] = useState(false);
  const { live, board } = useBoard(project, search, archived);
  const mayWrite = useMay()("operator");
  const problem = useProject(project)?.problem;
  const write = (): void => setQuery({ new: "card" });
  useShortcut("c", () => mayWrite && !archived && write());

  function find(words: string): void {
    setSearch(words);
    setQuery({ search: words || null });
  }

  if (!board) return <Pending live={live} />;
  const empty = board.lanes.every(({ cards }) => cards.length === 0);
  const Adding = query.get("new") === "import" ? ImportTickets : NewCard;
  const [title, text] = emptyText(search, archived);
  return (
    <div className="flex flex-col gap-3 sm:h-[calc(100dvh-11rem)] lg:h-[calc(100dvh-8rem)]">
      <div className="flex flex-wrap items-center gap-2">
        <div className="flex min-w-0 max-sm:w-full">
          <SearchField
            label={archived ? "Search archived cards" : "Search cards"}
            value={search}
            onChange={find}
          />
        </div>
        {mayWrite && (
          <Button
            look="quiet"
            aria-pressed={selecting}
            disabled={empty && !selecting}
            onClick={() => setSelecting(!selecting)}
          >
            <ListChecks size={14} />
            Select
          </Button>
        )}
        <ButtonLink look="quiet" href={boardPath(project) + (archived ? "" : "&archived")}>
          {archived ? <ArrowLeft size={14} /> : <Archive size={14} />}
          {archived ? "Back to the board" : "Archived cards"}
        </ButtonLink>
        {mayWrite && !archived && (
          <Button look="quiet" onClick={() => setQuery({ new: "import" })}>
            <FolderInput size={14} />
            Import
          </Button>
        )}
        {!archived && (
          <div className="flex gap-2 empty:hidden sm:ml-auto">
            <PauseButton project={project} />
            {mayWrite && (
              <Button look="primary" aria-keyshortcuts="c" onClick={write}>
                <Plus size={14} />
                New card
              </Button>
            )}
          </div>
        )}
      </div>
      {problem && (
        <div role="alert">
          <Remedy
            quotes
            project={project}
            className="rounded-lg border border-warn/40 bg-warn-soft px-4 py-3"
          >{`This board may be out of date. ${problem}`}</Remedy>
        </div>
      )}
      {archived ? (
        <h2 className="font-semibold text-base">Archived cards</h2>
      ) : (
        <>
          <PauseNotice />
          <PauseNotice project={project} />
          <RestrictOffer project={project} />
        </>
      )}
      {empty ? (
        <Empty title={title}>
          <p>{text}</p>
        </Empty>
      ) : (
        <Columns project={project} board={board} selecting={selecting} onSelecting={setSelecting} />
      )}
      {query.has("new") && (
        <Adding project={project} onChange={board.reload} onClose={() => setQuery({ new: null })} />
      )}
    </div>
  );
}

export function BoardPage(): ReactNode {
  const archived = useSearchParams().has("archived");
  return (
    <ProjectFrame>
      {(project) => <Board key={String(archived)} project={project} archived={archived} />}
    </ProjectFrame>
  );
}
