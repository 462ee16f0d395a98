import { type ReactNode, useEffect, useRef } from "react";
import { inert } from "../../../core/formats/text.ts";

/** Shows a text that conflicts with the one in the form. It is in a field, so that it scrolls and can be copied. */
export function OtherText({ label, text }: { label: string; text: string }): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => void field.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <textarea
      ref={field}
      readOnly
      aria-label={label}
      value={inert(text)}
      placeholder="Nothing"
      className="field field-sizing-content max-h-40 scroll-mb-16 font-mono"
    />
  );
}
