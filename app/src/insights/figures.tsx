import type { ReactNode } from "react";
import { knownUsd, spendText } from "../../../core/formats/spend.ts";
import { dollars } from "../ui/cost.ts";
import type { Share } from "./spend.ts";

export function Tile({ label, value, note }: { label: string; value: string; note: string }): ReactNode {
  return (
    <section aria-label={label} className="box px-4 py-3">
      <h2 className="text-muted">{label}</h2>
      <p className="font-semibold text-2xl tabular-nums tracking-tight">{value}</p>
      <p className="text-muted text-xs">{note}</p>
    </section>
  );
}

interface Props {
  title: string;
  control?: ReactNode;
  /** The reason that there is nothing to draw, or false. */
  lack: string | false;
  children: ReactNode;
}

export function Figure({ title, control, lack, children }: Props): ReactNode {
  return (
    <section aria-label={title} className="box min-w-0 space-y-3 p-4">
      <div className="flex items-center justify-between gap-3">
        <h2 className="font-semibold">{title}</h2>
        {!lack && control}
      </div>
      {lack ? <p className="py-10 text-center text-muted">{lack}</p> : children}
    </section>
  );
}

export function ShareBars({ shares }: { shares: Share[] }): ReactNode {
  const most = knownUsd(shares[0]?.rows ?? []) || 1;
  return (
    <ul className="space-y-2.5">
      {shares.map(({ name, rows }) => (
        <li key={name} className="space-y-1">
          <p className="flex justify-between gap-3">
            <span className="truncate">{name}</span>
            <span className="shrink-0 tabular-nums">{spendText(rows, dollars)}</span>
          </p>
          <div className="h-1.5 rounded-full bg-sunken">
            <div
              className="h-full rounded-full bg-series-1"
              style={{ width: `${(100 * knownUsd(rows)) / most}%` }}
            />
          </div>
        </li>
      ))}
    </ul>
  );
}
