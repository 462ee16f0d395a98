export const columns = ["backlog", "todo", "in_progress", "in_review", "needs_action", "done"] as const;
export type Column = (typeof columns)[number];

export const columnLabels: Record<Column, string> = {
  backlog: "Backlog",
  todo: "To do",
  in_progress: "In progress",
  in_review: "In review",
  needs_action: "Needs action",
  done: "Done",
};

export interface Ticket {
  title: string;
  body: string;
}

/** A commit as people read it. */
export const short = (commit: string): string => commit.slice(0, 10);
