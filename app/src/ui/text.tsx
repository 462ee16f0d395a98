import type { ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";

/** Text that somebody else wrote, with its line breaks and indentation. */
export function Prose({ children, className = "" }: { children: string; className?: string }): ReactNode {
  return <p className={`whitespace-pre-wrap leading-relaxed ${className}`}>{inert(children).trimEnd()}</p>;
}

export function Command({ children }: { children: string }): ReactNode {
  return (
    <code className="block select-all rounded-md border bg-sunken px-3 py-2 text-left text-[13px] text-ink">
      {children}
    </code>
  );
}

export function Section({
  id,
  title,
  children,
}: {
  id?: string;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <section
      id={id}
      tabIndex={id ? -1 : undefined}
      aria-label={title}
      className="scroll-mt-16 space-y-2 outline-none"
    >
      <h2 className="font-semibold">{title}</h2>
      {children}
    </section>
  );
}

export function Bullets({ items }: { items: string[] }): ReactNode {
  return (
    <ul className="list-disc space-y-1 pl-5 marker:text-muted">
      {[...new Set(items)].map((item) => (
        <li key={item}>{inert(item)}</li>
      ))}
    </ul>
  );
}

interface ScrollingProps {
  label: string;
  /** It sets the greatest height. */
  className: string;
  children: ReactNode;
}

/** A text of any length that must not push what follows it off the screen. */
export function Scrolling({ label, className, children }: ScrollingProps): ReactNode {
  return (
    // biome-ignore lint/a11y: the keyboard has to reach what scrolls, and a fieldset is for a form's fields
    <div role="group" aria-label={label} tabIndex={0} className={`space-y-2 overflow-y-auto ${className}`}>
      {children}
    </div>
  );
}
