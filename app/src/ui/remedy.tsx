import type { ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";
import { useFormFields } from "./forms/form.tsx";
import { TextLink } from "./link.tsx";
import { remedyParts } from "./remedy-parts.ts";

interface Props {
  /** The project whose settings a flag refers to. */
  project?: string;
  /** True for a text that also quotes other people or programs, such as a wait's message. */
  quotes?: boolean;
  children: string;
}

/** The factory's advice, with links to the panel's own pages in place of commands and flags. */
export function Remedy({ className = "", ...props }: Props & { className?: string }): ReactNode {
  return (
    <p className={`whitespace-pre-wrap leading-relaxed ${className}`}>
      <RemedyText {...props} />
    </p>
  );
}

/** Like `Remedy`, but inline. */
export function RemedyText({ project, quotes, children }: Props): ReactNode {
  const { labels } = useFormFields();
  return remedyParts(inert(children).trimEnd(), { project, quotes, labels }).map((part, index) => {
    if (typeof part === "string") return part;
    if (!part.href) return part.label;
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a sentence never change places
      <TextLink key={index} href={part.href}>
        {part.label}
      </TextLink>
    );
  });
}
