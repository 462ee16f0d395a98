import { type ReactNode, useEffect, useRef } from "react";
import { inert } from "../../../core/formats/text.ts";

interface Props {
  label: string;
  lead: string;
  text: string;
  /** The buttons that settle it. */
  children: ReactNode;
}

/** A text that stands against the one in the form. It is in a field, so that it scrolls and can be copied from. */
export function OtherText({ label, lead, text, children }: Props): ReactNode {
  const frame = useRef<HTMLElement>(null);
  useEffect(() => void frame.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <section ref={frame} className="space-y-2 rounded-md border border-warn/40 bg-warn-soft px-3 py-2">
      <p role="status">{lead}</p>
      <textarea
        readOnly
        aria-label={label}
        value={inert(text)}
        placeholder="Nothing"
        className="field field-sizing-content max-h-40 font-mono"
      />
      {/* Their answer is to this text. Another text gets new buttons, which a click on its way does not reach. */}
      <div key={text} className="flex flex-wrap justify-end gap-2">
        {children}
      </div>
    </section>
  );
}
