"use client";

import type { ReactNode } from "react";
import { PauseNotice } from "../pickup/pickup.tsx";
import { ProductionAlerts } from "../releases/production-alerts.tsx";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Command, Section } from "../ui/text.tsx";
import { Activity } from "./activity.tsx";
import { Digest } from "./digest.tsx";
import { Notices } from "./notices.tsx";
import { NotifyButton } from "./notify-button.tsx";
import { Reports } from "./reports.tsx";
import { Waits } from "./waits.tsx";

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
  const { inbox, projects, status } = useInstallation();
  if (!inbox.data) return <Pending live={inbox} />;
  if (!projects.data) return <Pending live={projects} />;
  if (!status.data) return <Pending live={status} />;
  if (projects.data.length === 0) return <FirstProject />;
  const { endings } = inbox.data;
  // Everything that updates by itself comes after the waits or beside them, so that it never moves their buttons.
  return (
    <div className="grid grid-cols-1 items-start gap-8 xl:grid-cols-[minmax(0,1fr)_19rem] xl:grid-rows-[auto_1fr]">
      <div className="space-y-8">
        <Waits inbox={inbox.data} />
        <Reports />
      </div>
      <div className="space-y-6 xl:row-span-2">
        <Activity />
        <Digest />
      </div>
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
    <Page title="Needs you" width="medium" actions={<NotifyButton />}>
      <ProductionAlerts />
      <PauseNotice />
      <Overview />
    </Page>
  );
}
