import {
  BookOpen,
  ChartColumn,
  Inbox,
  KeyRound,
  type LucideIcon,
  Plus,
  Search,
  Settings,
  SquareKanban,
} from "lucide-react";
import { usePathname, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "../ui/link.tsx";
import { boardPath } from "../ui/routes.ts";
import { Brand } from "./brand.tsx";
import { useInstallation, useMay, useNeedCount } from "./installation.tsx";
import { PersonMenu } from "./person-menu.tsx";

const ROW =
  "flex w-full items-center gap-2.5 rounded-md px-2 py-1.5 font-medium text-muted pointer-coarse:py-2.5 hover:bg-line/50 hover:text-ink";

interface ItemProps {
  href: string;
  icon: LucideIcon;
  current: boolean;
  count?: number;
  children: string;
}

export function Count({ of }: { of: number }): ReactNode {
  return of > 0 && <span className="rounded-full bg-warn px-1.5 font-medium text-surface text-xs">{of}</span>;
}

function Item({ href, icon: Icon, current, count = 0, children }: ItemProps): ReactNode {
  return (
    <Link
      href={href}
      aria-current={current ? "page" : undefined}
      className={`${ROW} aria-[current]:bg-line/70 aria-[current]:text-ink`}
    >
      <Icon size={16} className="shrink-0" />
      <span className="grow truncate">{children}</span>
      <Count of={count} />
    </Link>
  );
}

export function Sidebar({ onSearch }: { onSearch(): void }): ReactNode {
  const { status, projects } = useInstallation();
  const needs = useNeedCount();
  const may = useMay();
  const path = usePathname();
  const named = useSearchParams().get("project");
  const project = ["/board", "/card", "/releases", "/tech-lead", "/product"].includes(path) ? named : null;
  const at = (href: string) => ({ href, current: path === href || path.startsWith(`${href}/`) });
  return (
    <div className="flex h-full flex-col gap-3 p-3">
      <Link href="/" className="rounded-md px-2 py-1.5">
        <Brand />
      </Link>
      <nav aria-label="Main" className="-m-1 grow space-y-0.5 overflow-y-auto p-1">
        <button type="button" onClick={onSearch} aria-keyshortcuts="Control+K Meta+K" className={ROW}>
          <Search size={16} />
          <span className="grow text-left">Go to…</span>
          <kbd aria-hidden className="font-normal font-sans text-xs pointer-coarse:hidden">
            Ctrl K
          </kbd>
        </button>
        <Item {...at("/")} icon={Inbox} count={needs}>
          Needs you
        </Item>
        <Item {...at("/insights")} icon={ChartColumn}>
          Insights
        </Item>
        <Item {...at("/settings")} icon={Settings}>
          Settings
        </Item>
        <p className="px-2 pt-4 pb-1 font-medium text-muted text-xs">Projects</p>
        {projects.data?.map(({ name }) => (
          <Item key={name} href={boardPath(name)} current={name === project} icon={SquareKanban}>
            {name}
          </Item>
        ))}
        {may("admin") && (
          <Item {...at("/new-project")} icon={Plus}>
            Add a project
          </Item>
        )}
      </nav>
      <div className="space-y-0.5">
        {status.data?.mayChoosePassword && (
          <Item href="/settings/account" current={false} icon={KeyRound}>
            Choose a password
          </Item>
        )}
        <Item {...at("/reference")} icon={BookOpen}>
          API reference
        </Item>
        <PersonMenu className={ROW} />
      </div>
    </div>
  );
}
