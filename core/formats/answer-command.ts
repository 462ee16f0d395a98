import { needsNote } from "../contracts/jobs/wait.ts";

export const makesTag = (option: string): boolean => option === "approve" || option === "rollback";

/** The command that gives an answer. One that tags names its wait, since a question about a release can change. */
export function answerCommand(
  project: string,
  card: number,
  wait: { id: number; cause: string },
  option: string,
): string {
  const note = needsNote(wait.cause, option) ? ` --note ${option === "adjust" ? "TEXT" : "ANSWER"}` : "";
  const rest = makesTag(option) ? ` --wait ${wait.id}` : note;
  return `beeverforge answer ${project} ${card} ${option}${rest}`;
}
