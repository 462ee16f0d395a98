import type { ReactNode } from "react";

export function Brand(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold">
      <span className="size-5 bg-[url(/icon.svg)] bg-contain" />
      BeeverForge
    </span>
  );
}
