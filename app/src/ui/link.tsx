"use client";

import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { isLost } from "../api/changes.ts";
import { useGo } from "./use-go.ts";

/** Prefetching is off, since it would fetch the same file once for every card on a board. */
export function Link(props: ComponentProps<typeof NextLink> & { href: string }): ReactNode {
  const go = useGo();
  function navigate(event: { preventDefault(): void }): void {
    if (!isLost()) return;
    event.preventDefault();
    go(props.href);
  }
  return <NextLink prefetch={false} onNavigate={navigate} {...props} />;
}

export function TextLink(props: { href: string; children: ReactNode }): ReactNode {
  return <Link className="link" {...props} />;
}

/** An address from a manifest or a forge could be `javascript:`, so anything but HTTP(S) stays text. */
export function OutsideLink({ url, children }: { url: string | null; children: ReactNode }): ReactNode {
  if (!url || !/^https?:\/\//i.test(url)) return children;
  return (
    <a href={url} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  );
}
