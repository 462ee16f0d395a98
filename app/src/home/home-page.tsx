"use client";

import type { ReactNode } from "react";
import { PauseNotice } from "../pickup/pickup.tsx";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Command, Section } from "../ui/text.tsx";
import { Notices } from "./notices.tsx";
import { NotifyButton } from "./notify-button.tsx";
import { Reports } from "./reports.tsx";
import { WaitList } from "./wait-list.tsx";

function FirstProject(): ReactNode {
  if (!useMay()("admin")) return <Empty title="There is no project yet">An admin adds the first one.</Empty>;
  return (
    <Empty title="Add your first project">
      <p>A project is a git repository with a board. A few steps lead from its address to its first card.</p>
      <ButtonLink look="primary" href="/new-project">
        Add a project
      </ButtonLink>
      <div className="mx-auto max-w-md space-y-2 pt-3">
        <p>Or in a terminal:</p>
        <Command>beeverforge project add shop /path/to/shop</Command>
      </div>
    </Empty>
  );
}

function Overview(): ReactNode {
  const { inbox, projects } = useInstallation();
  if (!inbox.data) return <Pending live={inbox} />;
  if (!projects.data) return <Pending live={projects} />;
  if (projects.data.length === 0) return <FirstProject />;
  const { waits, endings, reports } = inbox.data;
  const calm = (
    <Empty title="Nothing needs you">
      <p>A job that waits for a person shows up here.</p>
    </Empty>
  );
  return (
    <div className="space-y-8">
      <WaitList waits={waits} empty={reports.length === 0 && calm} />
      <Reports />
      {endings.length > 0 && (
        <Section title="Recently ended">
          <Notices notices={endings} />
        </Section>
      )}
    </div>
  );
}

export function HomePage(): ReactNode {
  return (
    <Page title="Needs you" actions={<NotifyButton />}>
      <PauseNotice />
      <Overview />
    </Page>
  );
}
