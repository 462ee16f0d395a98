export const makesTag = (option: string): boolean => option === "approve" || option === "rollback";

/** The command that gives an answer. One that tags names its wait, since a question about a release can change. */
export const answerCommand = (project: string, card: number, wait: number, option: string): string =>
  `beeverforge answer ${project} ${card} ${option}${makesTag(option) ? ` --wait ${wait}` : ""}`;
