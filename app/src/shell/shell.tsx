"use client";

import { MenuIcon, Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { SignInAgain } from "../people/sign-in-again.tsx";
import { Button } from "../ui/button.tsx";
import { Link } from "../ui/link.tsx";
import { useModal } from "../ui/use-modal.ts";
import { useShortcut } from "../ui/use-shortcut.ts";
import { Banner } from "./banner.tsx";
import { Brand } from "./brand.tsx";
import { guardClicks } from "./click-guard.ts";
import { GoTo } from "./go-to.tsx";
import { InstallationProvider, useInstallation, useNeedCount } from "./installation.tsx";
import { useNotifications } from "./notifications.ts";
import { Count, Sidebar } from "./sidebar.tsx";

function Drawer({ onSearch, onClose }: { onSearch(): void; onClose(): void }): ReactNode {
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Enter on a link is a click too, and Escape closes it
    <dialog
      ref={useModal()}
      onClose={onClose}
      onClick={({ target, currentTarget }) =>
        (target === currentTarget || (target as Element).closest("a")) && onClose()
      }
      aria-label="Menu"
      className="h-dvh max-h-none w-64 border-r bg-sunken text-ink backdrop:bg-black/50"
    >
      <Sidebar onSearch={onSearch} />
    </dialog>
  );
}

function Frame({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState<"menu" | "search" | null>(null);
  const needs = useNeedCount();
  useNotifications(useInstallation().inbox.data);
  const search = (): void => setOpen("search");
  const close = (): void => setOpen(null);
  useShortcut("mod+k", search);
  return (
    <>
      <a href="#content" className="floating fixed top-2 left-2 not-focus:sr-only px-3 py-2">
        Skip to the content
      </a>
      <aside
        aria-label="Sidebar"
        className="fixed inset-y-0 left-0 z-30 w-56 border-r bg-sunken max-lg:hidden"
      >
        <Sidebar onSearch={search} />
      </aside>
      <div className="lg:pl-56">
        <div className="sticky top-0 z-20">
          <header className="flex h-12 items-center gap-2 border-b bg-surface px-2 lg:hidden">
            <Button look="quiet" aria-label="Menu" onClick={() => setOpen("menu")}>
              <MenuIcon size={18} />
            </Button>
            <Link href="/" className="mr-auto flex items-center gap-2">
              <Brand />
              <Count of={needs} />
            </Link>
            <Button look="quiet" aria-label="Go to" onClick={search}>
              <Search size={18} />
            </Button>
          </header>
          <Banner />
        </div>
        <main id="content" className="px-4 py-5 sm:px-6">
          {children}
        </main>
      </div>
      {open === "menu" && <Drawer onSearch={search} onClose={close} />}
      {open === "search" && <GoTo onClose={close} />}
    </>
  );
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  useEffect(guardClicks, []);
  return (
    <InstallationProvider>
      <Frame>{children}</Frame>
      <SignInAgain />
    </InstallationProvider>
  );
}
