import { Bot, ChevronRight, Scissors, TriangleAlert, Wrench } from "lucide-react";
import { memo, type ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";
import { Markdown } from "../ui/markdown.tsx";
import type { Slice } from "./slices.ts";

const MONO = "whitespace-pre-wrap font-mono text-xs leading-5";
const ICON = "mt-[3px] size-3.5 shrink-0";

/** Strips a result's indentation and the word that marks a failure, which are for readers without colours. */
const bare = ({ kind, text }: NonNullable<Slice["result"]>): string =>
  inert(text)
    .replace(/^ {2}/gm, "")
    .replace(kind === "failure" ? /^failed: / : /^/, "")
    .trimEnd();

function Tool({ name, about, result }: { name: string; about: string; result: Slice["result"] }): ReactNode {
  const failed = result?.kind === "failure";
  const output = result ? bare(result) : "";
  return (
    <details open={failed && output !== ""} className="group/tool">
      <summary className="flex list-none gap-2 px-3 py-0.5 pointer-coarse:py-1.5 text-xs leading-5 -outline-offset-2 hover:bg-sunken">
        <Wrench aria-hidden className={`${ICON} ${failed ? "text-bad" : "text-muted"}`} />
        <span className="max-w-[40%] shrink-0 truncate font-medium">{name}</span>
        <code className="min-w-0 text-muted group-not-open/tool:truncate">{about}</code>
        {failed && <span className="shrink-0 font-medium text-bad">failed</span>}
        <ChevronRight aria-hidden className={`${ICON} ml-auto text-muted group-open/tool:rotate-90`} />
      </summary>
      <p className={`mr-3 mb-1 ml-8.5 rounded-md px-2 py-1 ${MONO} ${failed ? "bg-bad-soft" : "bg-sunken"}`}>
        {output || <i className="font-sans text-muted">No result is shown.</i>}
      </p>
    </details>
  );
}

function Body({ slice }: { slice: Slice }): ReactNode {
  const text = inert(slice.text);
  switch (slice.kind) {
    case "message":
      return (
        <div className="flex gap-2 px-3 py-1.5">
          <Bot role="img" aria-label="The agent says" className="mt-1 size-3.5 shrink-0 text-accent" />
          <div className="min-w-0 grow">
            <Markdown>{text}</Markdown>
          </div>
        </div>
      );
    case "call": {
      const [, name = "Tool", about = text] = /^> (.*?): ?(.*)/.exec(text) ?? [];
      return <Tool name={name} about={about} result={slice.result} />;
    }
    case "result":
    case "failure":
      return <Tool name="Result" about="of an earlier call" result={slice} />;
    case "notice":
      return <p className="whitespace-pre-wrap py-0.5 pr-3 pl-8.5 text-muted text-xs leading-5">{text}</p>;
    case "error":
      return (
        <p className="flex gap-2 whitespace-pre-wrap bg-bad-soft px-3 py-1 text-bad text-xs leading-5">
          <TriangleAlert role="img" aria-label="Error" className={ICON} />
          <span className="min-w-0">{text}</span>
        </p>
      );
    case "cut":
      return (
        <p role="note" className="flex gap-2 bg-warn-soft px-3 py-1 text-warn text-xs leading-5">
          <Scissors aria-hidden className={ICON} />
          {text}
        </p>
      );
    case "output":
      return <p className={`break-all px-3 ${MONO}`}>{text}</p>;
  }
}

/** The factory's own lines get a full-width colour, so that no text in the log can imitate them. */
export const LogSlice = memo(function LogSlice({
  slice,
  headed,
}: {
  slice: Slice;
  headed: boolean;
}): ReactNode {
  const { heading, start } = slice;
  return (
    <div className={`flow-root ${heading && (start > 0 || !headed) ? "pt-2" : ""}`}>
      {heading && headed && (
        <h2
          className={`mb-2 border-b bg-sunken px-3 py-1.5 font-semibold text-xs ${start > 0 ? "border-t" : ""}`}
        >
          {inert(heading)}
        </h2>
      )}
      <Body slice={slice} />
    </div>
  );
});
