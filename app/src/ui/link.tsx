import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Prefetching would fetch the same file once for every card on a board. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}

/** An address from a manifest or a forge could be `javascript:`, so anything but the web stays text. */
export function OutsideLink({ url, children }: { url: string | null; children: ReactNode }): ReactNode {
  if (!url || !/^https?:\/\//i.test(url)) return children;
  return (
    <a href={url} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  );
}
