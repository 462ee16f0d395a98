import { Tabs as Primitive } from "radix-ui";
import type { ReactNode } from "react";
import { Link } from "./link.tsx";

const ROW = "flex gap-1 overflow-x-auto border-b";
const TAB =
  "flex shrink-0 items-center gap-1.5 whitespace-nowrap border-transparent border-b-2 px-2.5 py-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink aria-[current]:border-ink aria-[current]:text-ink";

interface Props {
  label: string;
  tabs: { key: string; label: ReactNode }[];
  current: string;
  onChange(key: string): void;
  children: ReactNode;
}

export function Tabs({ label, tabs, current, onChange, children }: Props): ReactNode {
  return (
    <Primitive.Root value={current} onValueChange={onChange} className="min-w-0">
      <Primitive.List aria-label={label} className={ROW}>
        {tabs.map(({ key, label }) => (
          <Primitive.Trigger key={key} value={key} className={TAB}>
            {label}
          </Primitive.Trigger>
        ))}
      </Primitive.List>
      <Primitive.Content value={current} className="pt-4">
        {children}
      </Primitive.Content>
    </Primitive.Root>
  );
}

interface LinkProps {
  label: string;
  links: { href: string; label: string; current: boolean }[];
}

/** Tabs that are pages of their own. */
export function TabLinks({ label, links }: LinkProps): ReactNode {
  return (
    <nav aria-label={label} className={`${ROW} flex-wrap`}>
      {links.map(({ href, label, current }) => (
        <Link key={href} href={href} aria-current={current ? "page" : undefined} className={TAB}>
          {label}
        </Link>
      ))}
    </nav>
  );
}
