export const makesTag = (option: string): boolean => option === "approve" || option === "rollback";

/** The answers that are of no use without words, by cause and option. */
const notes: Record<string, string> = { "question resume": " --note ANSWER", "plan adjust": " --note TEXT" };

/** The command that gives an answer. One that tags names its wait, since a question about a release can change. */
export function answerCommand(
  project: string,
  card: number,
  wait: { id: number; cause: string },
  option: string,
): string {
  const rest = makesTag(option) ? ` --wait ${wait.id}` : (notes[`${wait.cause} ${option}`] ?? "");
  return `beeverforge answer ${project} ${card} ${option}${rest}`;
}
