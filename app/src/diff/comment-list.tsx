import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import { Button } from "../ui/button.tsx";
import { Prose } from "../ui/text.tsx";
import { idOf, inReadingOrder, type LineComment, lineName } from "./comments.ts";

interface Props {
  comments: LineComment[];
  head: string | null;
  onDelete(comment: LineComment): void;
}

/** Comments away from their lines, each with the line that it quotes. */
export function CommentList({ comments, head, onDelete }: Props): ReactNode {
  return (
    <ul className="divide-y rounded-md border bg-surface">
      {inReadingOrder(comments).map((comment) => (
        <li key={idOf(comment)} className="flex items-start gap-2 px-3 py-2">
          <div className="min-w-0 grow space-y-0.5">
            <p className="text-muted text-xs">
              <code className="text-ink">{comment.path}</code>, {lineName(comment)}
              {comment.commit !== head && (
                <span className="text-warn"> · on the earlier commit {short(comment.commit)}</span>
              )}
            </p>
            <code className="block truncate border-l-2 pl-2 text-muted text-xs">{comment.quote}</code>
            <Prose>{comment.text}</Prose>
          </div>
          <Button
            look="quiet"
            aria-label={`Delete the comment on ${comment.path}, ${lineName(comment)}`}
            onClick={() => onDelete(comment)}
          >
            Delete
          </Button>
        </li>
      ))}
    </ul>
  );
}
