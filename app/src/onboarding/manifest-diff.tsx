import type { ReactNode } from "react";
import { spelledOut } from "../../../core/formats/text.ts";

const colours: Record<string, string> = {
  "+": "bg-good-soft",
  "-": "bg-bad-soft",
  "@": "bg-accent-soft text-muted",
};

export function ManifestDiff({ diff }: { diff: string }): ReactNode {
  return (
    <section
      aria-label="Changes"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to reach it to scroll it
      tabIndex={0}
      className="max-h-[55vh] overflow-y-auto rounded-md border font-mono text-xs leading-relaxed"
    >
      {spelledOut(diff)
        .split("\n")
        .map((line, index) => (
          <div
            // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never change places
            key={index}
            className={`min-h-lh whitespace-pre-wrap px-2 ${colours[line.charAt(0)] ?? ""}`}
          >
            {line}
          </div>
        ))}
    </section>
  );
}
