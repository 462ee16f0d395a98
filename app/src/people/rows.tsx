import type { ReactNode } from "react";

export function Rows({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className="box divide-y">
      {children}
    </ul>
  );
}

interface RowProps {
  name: ReactNode;
  detail: ReactNode;
  children: ReactNode;
}

export function Row({ name, detail, children }: RowProps): ReactNode {
  return (
    <li className="flex items-center gap-2 px-4 py-3">
      <div className="min-w-0 grow space-y-0.5">
        <p className="flex flex-wrap items-center gap-x-2 font-medium">{name}</p>
        <p className="text-muted text-xs">{detail}</p>
      </div>
      {children}
    </li>
  );
}

/** A sentence about a list, with the button that adds to it. */
export function ListIntro({ text, children }: { text: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-center justify-between gap-3">
      <p className="text-muted">{text}</p>
      {children}
    </div>
  );
}

export const day = (at: string): string => new Date(at).toLocaleDateString("en", { dateStyle: "medium" });
