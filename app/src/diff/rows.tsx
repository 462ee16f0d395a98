import { Fragment, memo, type ReactNode } from "react";
import type { Finding } from "../../../core/contracts/jobs/verdicts.ts";
import type { Block, Cursor } from "./blocks.ts";
import { CommentBox } from "./comment-box.tsx";
import { idOf, lineName } from "./comments.ts";
import { Findings, isAt } from "./findings.tsx";
import { Line } from "./line.tsx";
import type { Token } from "./tokens.ts";
import type { Comments } from "./use-comments.ts";

const QUOTE_UNITS = 300;

export interface Commenting {
  commit: string;
  comments: Comments;
  editing: Cursor | null;
  /** Puts the focus on a line, or in its comment. */
  goTo(cursor: Cursor, editing: boolean): void;
}

interface Props {
  block: Block;
  findings: Finding[];
  tokens: Token[][] | undefined;
  /** The row that Tab stops at. */
  tabStop: number;
  /** Null for a diff that can only be read. */
  commenting: Commenting | null;
}

export const Rows = memo(function Rows({ block, findings, tokens, tabStop, commenting }: Props): ReactNode {
  const { file, from, to } = block;
  if (file.rows.length === 0)
    return (
      <p className="px-3 py-2 font-sans text-muted">
        No lines to show: it is binary, empty or has the same text.
      </p>
    );
  const texts = new Map(commenting?.comments.all.map((it) => [idOf(it), it.text]));

  return file.rows.slice(from, to).map((row, offset) => {
    const index = from + offset;
    const line = row.after ?? row.before;
    const shown = { row, index, tokens: tokens?.[index], tabStop: index === tabStop };
    const found = <Findings placed findings={findings.filter((it) => isAt(it, file, row))} />;
    if (!commenting || line === undefined)
      return (
        <Fragment key={index}>
          <Line {...shown} label={undefined} />
          {found}
        </Fragment>
      );

    const { commit, comments, editing, goTo } = commenting;
    const place = { commit, path: file.name, line, removed: row.kind === "del" };
    const about = `${lineName(place)} of ${file.name}`;
    const cursor = { file: file.index, row: index };
    const edited = editing?.file === file.index && editing.row === index;
    const text = texts.get(idOf(place)) ?? "";
    return (
      <Fragment key={index}>
        <Line {...shown} label={`Comment on ${about}`} />
        {found}
        {(edited || text) && (
          <CommentBox
            about={about}
            text={text}
            editing={edited}
            onEdit={() => goTo(cursor, true)}
            onText={(text) =>
              comments.save({ ...place, quote: row.text.slice(0, QUOTE_UNITS).toWellFormed(), text })
            }
            onDone={() => goTo(cursor, false)}
          />
        )}
      </Fragment>
    );
  });
});
