import { short } from "../../../core/contracts/card.ts";

/** A line of one commit's diff. A removed line has its number in the file as it was before. */
interface Place {
  commit: string;
  path: string;
  line: number;
  removed: boolean;
}

export interface LineComment extends Place {
  quote: string;
  text: string;
}

export const idOf = ({ commit, path, line, removed }: Place): string =>
  `${commit} ${removed ? "-" : "+"}${line} ${path}`;

export const lineName = ({ line, removed }: Pick<Place, "line" | "removed">): string =>
  `${removed ? "removed line" : "line"} ${line}`;

const isComment = (it: Partial<LineComment> | null): it is LineComment =>
  [it?.commit, it?.path, it?.quote, it?.text].every((field) => typeof field === "string") &&
  typeof it?.line === "number";

export function parseComments(stored: string): LineComment[] {
  try {
    return JSON.parse(stored).filter(isComment);
  } catch {
    return [];
  }
}

export const inReadingOrder = (comments: LineComment[]): LineComment[] =>
  comments.toSorted((a, b) => a.path.localeCompare(b.path, "en") || a.line - b.line);

function quoted(comment: LineComment, head: string | null): string {
  const { commit, path, line, removed, quote, text } = comment;
  const remarks = [
    removed && "a removed line, numbered as before the change",
    commit !== head && `as of the earlier commit ${short(commit)}, so the line may have moved`,
  ].filter(Boolean);
  return `${path}:${line}${remarks.length > 0 ? ` (${remarks.join("; ")})` : ""}\n> ${quote}\n${text.trim()}`;
}

/** What the agent is asked for: the note, then each comment under its file, line number and line. */
export function instructionOf(note: string, comments: LineComment[], head: string | null): string {
  const lines = inReadingOrder(comments).map((comment) => quoted(comment, head));
  const heading = lines.length > 0 && "Comments on lines of the change:";
  return [note.trim(), heading, ...lines].filter(Boolean).join("\n\n");
}
