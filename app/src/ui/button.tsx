import type { ComponentProps, ReactNode } from "react";

const looks = {
  plain: "border-edge bg-surface px-3 py-1.5 enabled:hover:bg-sunken",
  primary: "border-ink bg-ink px-3 py-1.5 text-surface enabled:hover:opacity-85",
  danger: "border-edge bg-surface px-3 py-1.5 text-bad enabled:hover:bg-bad-soft",
  quiet: "border-transparent px-1.5 py-1 text-muted text-xs enabled:hover:bg-line/60 enabled:hover:text-ink",
};

interface Props extends Omit<ComponentProps<"button">, "className"> {
  look?: keyof typeof looks;
}

export function Button({ look = "plain", ...props }: Props): ReactNode {
  return (
    <button
      type="button"
      className={`shrink-0 rounded-md border font-medium pointer-coarse:min-h-9 disabled:opacity-50 ${looks[look]}`}
      {...props}
    />
  );
}
