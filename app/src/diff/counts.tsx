import type { ReactNode } from "react";

export function Counts({ additions, deletions }: { additions: number; deletions: number }): ReactNode {
  return (
    <span className="shrink-0 font-mono text-xs">
      <span className="text-good">+{additions}</span> <span className="text-bad">−{deletions}</span>
    </span>
  );
}
