import type { ComponentProps, ReactNode } from "react";
import { Link } from "./link.tsx";

const looks = {
  plain: "border-edge bg-surface px-3 py-1.5 not-disabled:hover:bg-sunken",
  primary: "border-ink bg-ink px-3 py-1.5 text-surface not-disabled:hover:opacity-85",
  danger: "border-edge bg-surface px-3 py-1.5 text-bad not-disabled:hover:bg-bad-soft",
  quiet:
    "border-transparent px-1.5 py-1 text-muted text-xs not-disabled:hover:bg-line/60 not-disabled:hover:text-ink",
};

type WithLook<Props> = Omit<Props, "className"> & { look?: keyof typeof looks };

const classOf = (look: keyof typeof looks): string =>
  `inline-flex max-w-full shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium pointer-coarse:min-h-9 pointer-coarse:min-w-9 disabled:opacity-50 data-held:pointer-events-none ${looks[look]}`;

/** A button that has just moved or appeared ignores the pointer for a moment: see `guardClicks`. */
export function Button({ look = "plain", ...props }: WithLook<ComponentProps<"button">>): ReactNode {
  return <button type="button" data-guarded className={classOf(look)} {...props} />;
}

export function ButtonLink({ look = "plain", ...props }: WithLook<ComponentProps<typeof Link>>): ReactNode {
  return <Link className={classOf(look)} {...props} />;
}
