import { replay } from "../../../adapters/git/commits.ts";
import { rebasedOnto } from "../../../adapters/git/history.ts";
import type { Reversal } from "../../../core/contracts/jobs/evidence.ts";
import { revertLine } from "../../../core/formats/commit-message.ts";
import { FEW } from "../../../core/policy/merging/change.ts";
import { revertCard } from "../../../core/policy/releases/reverts.ts";
import { createCard } from "../../../db/board/creation.ts";
import { pinnedTicket } from "../../../db/jobs/jobs.ts";
import { commitFor } from "../commit-message.ts";
import { keepWork, restoreWork } from "../commits.ts";
import type { EffectContext, Handler } from "../handler.ts";
import { subjectFor } from "../subject.ts";

export const requestRevert: Handler<"request_revert"> = {
  async run(context, { reversal }) {
    const { db, job, tracker } = context;
    const { title } = await pinnedTicket(db, job.id);
    return {
      card: await createCard(context, job.project, tracker, {
        ...revertCard(job, title, reversal),
        owner: job.promotion.revertedBy ?? undefined,
      }),
    };
  },
};

async function baseBefore({ mirror }: EffectContext, { card, commit }: Reversal): Promise<string> {
  return (await rebasedOnto(mirror, [{ id: card, commit }], "--max-count=200")).get(commit) ?? `${commit}^`;
}

export const revert: Handler<"revert"> = {
  async run(context, { reversal }) {
    const { mirror, job } = context;
    const { commit } = reversal;
    await restoreWork(context, commit);
    const before = reversal.before ?? (await baseBefore(context, reversal));
    const merged = await replay(mirror, job.head, commit, before);
    if (merged.conflicts.length > 0) {
      const paths = merged.conflicts.slice(0, FEW).join(", ");
      return {
        end: "conflict",
        reason: `Git could not undo it alone, since later commits changed ${paths}. The change is: git diff ${before} ${commit}`,
      };
    }
    const head = await commitFor(
      context,
      merged.commit,
      [job.head],
      await subjectFor(context),
      revertLine(commit),
    );
    await keepWork(context, head);
    return { end: "reverted", head };
  },
};
