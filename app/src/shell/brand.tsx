import type { ReactNode } from "react";

export function Brand({ compact }: { compact?: boolean }): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold">
      <span className="size-5 bg-[url(/icon.svg)] bg-contain" />
      <span className={compact ? "max-sm:sr-only" : ""}>BeeverForge</span>
    </span>
  );
}
