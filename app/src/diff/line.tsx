import { memo, type ReactNode, useState } from "react";
import { spelledOut } from "../../../core/formats/text.ts";
import type { Row } from "./files.ts";
import type { Token, TokenKind } from "./tokens.ts";

const looks = {
  hunk: { sign: "", colour: "bg-accent-soft text-muted" },
  add: { sign: "+", colour: "bg-good-soft" },
  del: { sign: "-", colour: "bg-bad-soft" },
  normal: { sign: "", colour: "" },
} satisfies Record<Row["kind"], unknown>;

const colours: Record<TokenKind, string | null> = {
  comment: "text-muted italic",
  keyword: "text-keyword",
  string: "text-good",
  constant: "text-warn",
  name: "text-accent",
  plain: null,
};

const GUTTER =
  "relative w-11 shrink-0 select-none whitespace-pre pr-2 text-right text-muted sm:w-22 flex items-start justify-end";
const NUMBER = "before:content-[attr(data-number)]";
const PLUS =
  "after:-right-2 after:absolute after:top-0.5 after:size-4 after:rounded after:bg-accent after:text-center after:text-surface after:leading-4 focus-visible:after:content-['+'] group-hover/line:after:content-['+'] after:content-none";

function coloured(text: string, tokens: Token[]): ReactNode[] {
  let end = 0;
  const pieces = tokens.map(([kind, length]) => {
    end += length;
    const piece = text.slice(end - length, end);
    return colours[kind] ? (
      <span key={end} className={colours[kind]}>
        {piece}
      </span>
    ) : (
      piece
    );
  });
  return [...pieces, text.slice(end)];
}

function Rest({ text }: { text: string }): ReactNode {
  const [shown, setShown] = useState(false);
  if (shown) return spelledOut(text);
  return (
    <button
      type="button"
      className="ml-2 indent-0 text-warn italic underline"
      onClick={(event) => {
        // The file takes a click on any other button for the start of a comment.
        event.stopPropagation();
        setShown(true);
      }}
    >
      Show {text.length} more characters
    </button>
  );
}

interface Props {
  row: Row;
  index: number;
  tokens: Token[] | undefined;
  /** Names the button that starts a comment. Without it the line has none. */
  label: string | undefined;
  tabStop: boolean;
}

/** Its clicks and keys are handled by the file, which finds it by `data-row`. */
export const Line = memo(function Line({ row, index, tokens = [], label, tabStop }: Props): ReactNode {
  const { kind, before, after, text, rest } = row;
  const numbers = (
    <>
      {/* Drawn and not text, since the button is named after one number only. */}
      <span data-number={before} className={`${NUMBER} ${after === undefined ? "" : "max-sm:hidden"}`} />
      <span data-number={after} className={`${NUMBER} ${after === undefined ? "sm:w-10" : "sm:min-w-10"}`} />
    </>
  );
  return (
    <div data-row={index} className={`group/line flex ${looks[kind].colour}`}>
      {label ? (
        <button
          type="button"
          aria-label={label}
          tabIndex={tabStop ? 0 : -1}
          className={`${GUTTER} ${PLUS} scroll-mt-8 scroll-mb-20 -outline-offset-2`}
        >
          {numbers}
        </button>
      ) : (
        <span className={GUTTER}>{numbers}</span>
      )}
      <code className="min-w-0 grow whitespace-pre-wrap pr-2 pl-6 -indent-3.5 [tab-size:4]">
        <span className="inline-block w-3.5 select-none indent-0 text-muted">{looks[kind].sign}</span>
        {coloured(text, tokens)}
        {rest && <Rest text={rest} />}
      </code>
    </div>
  );
});
