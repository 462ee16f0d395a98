import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { inert } from "../../../core/formats/text.ts";
import { OutsideLink } from "./link.tsx";
import { Prose } from "./text.tsx";

/** Parsing takes more than linear time on some texts, and deep nesting overflows the stack. */
const MAX_UNITS = 20_000;
const DEEP = /^[\s>*+\-\d.)]{120}/m;

const components: Components = {
  // Loading an image would tell its host who reads the card, and when.
  img: ({ alt, src }) => `![${alt ?? ""}](${src ?? ""})`,
  a: ({ href, children }) => <OutsideLink url={href ?? null}>{children}</OutsideLink>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  // Headings are demoted, so that they rank below the page's own.
  h1: "h3",
  h2: "h3",
};

/** Markdown that somebody else wrote. HTML and images stay text, and only web links are links. */
export const Markdown = memo(function Markdown({ children }: { children: string }): ReactNode {
  if (children.length > MAX_UNITS || DEEP.test(children)) return <Prose>{children}</Prose>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components} urlTransform={(url) => url}>
        {inert(children)}
      </ReactMarkdown>
    </div>
  );
});
