import { sideBranchOf } from "../../core/contracts/jobs/job.ts";
import { withBaseBranch } from "../../core/formats/tickets/base-branch.ts";
import { nameInTickets } from "../../db/providers/issues.ts";
import type { Handler } from "./handler.ts";

export const split: Handler<"split"> = {
  async run({ db, job, tracker }, { children, toTodo }) {
    const cards: number[] = [];
    for (const [index, { title, body }] of children.entries()) {
      const previous = cards.at(-1);
      const after = previous ? `\nDepends on ${await nameInTickets(db, job.project, previous)}\n` : "";
      cards.push(
        await tracker.create({
          title,
          // The dependency goes first, where no unclosed code fence of the agent's can swallow it.
          body: withBaseBranch(
            `Part ${index + 1} of ${children.length} of card ${job.card}.\n${after}\n${body}`,
            sideBranchOf(job),
          ),
          column: toTodo ? "todo" : "backlog",
          split: { parent: job.card, key: `${job.id}:${index}` },
        }),
      );
    }
    return { cards };
  },
};
