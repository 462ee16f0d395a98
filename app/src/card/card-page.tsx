"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";
import { changesCards, useLive } from "../api/use-live.ts";
import { PreviewBar } from "../preview/preview-bar.tsx";
import { usePreview } from "../preview/use-preview.ts";
import { PageTitle } from "../shell/installation.tsx";
import { useThread } from "../thread/use-thread.ts";
import { Empty, HomeLink, Pending } from "../ui/states.tsx";
import { BlockedHosts } from "./blocked-hosts.tsx";
import { CardHeader } from "./card-header.tsx";
import { CardTabs } from "./card-tabs.tsx";
import { WaitPanel } from "./wait-panel.tsx";

function Card({ project, id }: { project: string; id: number }): ReactNode {
  const live = useLive("card.show", { project, card: id }, changesCards(project));
  const thread = useThread(project, id);
  const preview = usePreview(project, id);
  // All appear at once, or a late one would push the evidence away from under the reader.
  const card = [thread, preview].every((it) => it.data || it.refusal) ? live.data : undefined;
  return (
    <div className="mx-auto max-w-6xl space-y-5">
      <PageTitle>{`${card ? inert(card.title) : project} #${id}`}</PageTitle>
      {card ? (
        <>
          <CardHeader card={card} onChange={live.reload} />
          <PreviewBar project={project} card={id} live={preview} />
          <WaitPanel card={card} onChange={live.reload} />
          <BlockedHosts card={card} onChange={live.reload} />
          <CardTabs card={card} thread={thread} onChange={live.reload} />
        </>
      ) : (
        <Pending live={live} />
      )}
    </div>
  );
}

export function CardPage(): ReactNode {
  const query = useSearchParams();
  const project = query.get("project");
  const id = query.get("id") ?? "";
  if (project && /^[1-9]\d{0,8}$/.test(id))
    return <Card key={`${project} ${id}`} project={project} id={Number(id)} />;
  return (
    <Empty title="This address names no card">
      <PageTitle>Card</PageTitle>
      <HomeLink />
    </Empty>
  );
}
