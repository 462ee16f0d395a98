import type { Column } from "../../../core/contracts/card.ts";

/** People move cards between these two columns. All other moves are the factory's. */
export const otherQueue: Partial<Record<Column, Column>> = { backlog: "todo", todo: "backlog" };
