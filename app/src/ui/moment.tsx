import type { ReactNode } from "react";

export function Moment({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} className="whitespace-nowrap">
      {new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
    </time>
  );
}
