"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { columns } from "../../../core/contracts/card.ts";
import { changesCards, useLive } from "../api/use-live.ts";
import { PageTitle, useInstallation, useMay } from "../shell/installation.tsx";
import { NewCard } from "../ticket/new-card.tsx";
import { Button } from "../ui/button.tsx";
import { setQuery } from "../ui/routes.ts";
import { Empty, HomeLink, Pending } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";
import { BoardColumn } from "./board-column.tsx";
import { RestrictOffer } from "./restrict-offer.tsx";

function Board({ project, writing }: { project: string; writing: boolean }): ReactNode {
  const board = useLive("card.list", { project }, changesCards(project));
  const may = useMay();
  const problem = useInstallation().projects.data?.find(({ name }) => name === project)?.problem;
  const cards = board.data;
  if (!cards) return <Pending live={board} />;
  return (
    <div className="space-y-4">
      <div className="flex items-center justify-between gap-3">
        <h1 className="font-semibold text-xl">{project}</h1>
        {may("operator") && (
          <Button look="primary" onClick={() => setQuery({ new: "card" })}>
            New card
          </Button>
        )}
      </div>
      {problem && (
        <div role="alert">
          <Prose className="rounded-lg border border-warn/40 bg-warn-soft px-4 py-3">{`This board may be out of date. ${problem}`}</Prose>
        </div>
      )}
      <RestrictOffer project={project} />
      {cards.length === 0 && (
        <Empty title="No cards yet">
          <p>Write a ticket with New card. The factory takes the top card in To do.</p>
        </Empty>
      )}
      <div className="grid grid-cols-1 gap-2.5 sm:grid-cols-3 xl:grid-cols-6">
        {columns.map((column) => (
          <BoardColumn
            key={column}
            column={column}
            cards={cards.filter((card) => card.column === column)}
            onChange={board.reload}
          />
        ))}
      </div>
      {writing && (
        <NewCard project={project} onChange={board.reload} onClose={() => setQuery({ new: null })} />
      )}
    </div>
  );
}

export function BoardPage(): ReactNode {
  const query = useSearchParams();
  const project = query.get("project");
  return (
    <>
      <PageTitle>{project || "Board"}</PageTitle>
      {project ? (
        <Board key={project} project={project} writing={query.has("new")} />
      ) : (
        <Empty title="This address names no project">
          <HomeLink />
        </Empty>
      )}
    </>
  );
}
