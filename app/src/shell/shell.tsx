"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Link } from "../ui/link.tsx";
import { forgetDrafts } from "../ui/use-draft.ts";
import { Banner } from "./banner.tsx";
import { Brand } from "./brand.tsx";
import { InstallationProvider, useInstallation } from "./installation.tsx";
import { ProjectSwitcher } from "./project-switcher.tsx";

function Header(): ReactNode {
  const { inbox, status } = useInstallation();
  const waits = inbox.data?.waits.length ?? 0;
  return (
    <header className="flex h-12 items-center gap-3 border-b bg-surface px-4 sm:gap-5 sm:px-6">
      <Link href="/" className="shrink-0">
        <Brand compact />
      </Link>
      <nav aria-label="Main" className="flex min-w-0 items-center gap-3">
        <Link
          href="/"
          aria-current={usePathname() === "/" ? "page" : undefined}
          className="flex shrink-0 items-center gap-1.5 py-2 font-medium text-muted hover:text-ink aria-[current]:text-ink"
        >
          Needs you
          {waits > 0 && <span className="rounded-full bg-warn px-1.5 text-surface text-xs">{waits}</span>}
        </Link>
        <ProjectSwitcher />
      </nav>
      <form
        method="post"
        action="/auth/sign-out"
        onSubmit={forgetDrafts}
        className="ml-auto flex items-center gap-2"
      >
        <span className="text-muted text-xs max-sm:hidden">{status.data?.login}</span>
        <Button look="quiet" type="submit">
          Sign out
        </Button>
      </form>
    </header>
  );
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  return (
    <InstallationProvider>
      <div className="sticky top-0 z-10">
        <Header />
        <Banner />
      </div>
      <main className="px-4 py-6 sm:px-6">{children}</main>
    </InstallationProvider>
  );
}
