import { short } from "../../contracts/card.ts";
import type { Reversal } from "../../contracts/jobs/evidence.ts";
import { type Job, sideBranchOf } from "../../contracts/jobs/job.ts";
import { withBaseBranch } from "../../formats/tickets/base-branch.ts";
import type { NewCard } from "../../ports/tracker.ts";

/** The card that undoes a job's change. Asking twice for one job gives one card. */
export const revertCard = (job: Job, title: string, reversal: Reversal): NewCard => ({
  title: `Revert: ${title}`.slice(0, 240),
  body: withBaseBranch(
    `Undo card ${reversal.card}, which landed as ${reversal.commit}.

## Acceptance criteria

- What ${short(reversal.commit)} changed is undone, its tests included, and later work is kept`,
    sideBranchOf(job),
  ),
  column: "todo",
  revert: { reversal, key: `${job.id}:revert` },
});
