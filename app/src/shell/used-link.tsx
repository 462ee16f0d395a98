"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";

export function UsedLink(): ReactNode {
  if (useSearchParams().get("link") !== "used") return null;
  return (
    <p role="alert" className="rounded-md border border-warn/40 bg-warn-soft px-3 py-2">
      That link has been used or has expired. Get a new one.
    </p>
  );
}
