"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { TabLinks } from "../ui/tabs.tsx";
import { settingsPages, useSettingsPages } from "./pages.ts";

/** It has the heading and the title, and shows a page only to those who may open it. */
export function SettingsFrame({ children }: { children: ReactNode }): ReactNode {
  const path = usePathname();
  const { status } = useInstallation();
  const may = useMay();
  const links = useSettingsPages().map((page) => ({ ...page, current: page.href === path }));
  const role = settingsPages.find(({ href }) => href === path)?.role ?? "viewer";
  if (!status.data) return <Pending live={status} />;
  return (
    <Page title="Settings">
      <TabLinks label="Settings" links={links} />
      {may(role) ? (
        children
      ) : (
        <Empty title={`This takes the ${role} role`}>
          <p>Ask an admin.</p>
        </Empty>
      )}
    </Page>
  );
}
