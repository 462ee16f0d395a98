import type { Job } from "../../core/contracts/job.ts";
import { manifestPath } from "../../core/contracts/manifest.ts";
import { parseTicket } from "../../core/formats/ticket.ts";
import { ticketHash as hashOf, vouch } from "../../db/issues.ts";
import { pinTicket } from "../../db/jobs.ts";
import { isManifestProblem, readBase } from "../base-branch.ts";
import { refreshIssue } from "../issues/take-in.ts";
import { unprovenKey } from "../proof.ts";
import type { Handler } from "./handler.ts";

export const pin: Handler<"pin", Job> = {
  async run(context) {
    const { db, job, tracker } = context;
    const seen = tracker.board && (await refreshIssue(context, tracker.board, job.card));
    // A deleted issue has stopped its job, or its work is merged. Either way the card's copy will do.
    const ticket = seen ? seen.card : await tracker.read(job.card);
    const ticketHash = hashOf(ticket);
    if (seen?.doubt) {
      const accepted = job.shownTicket?.accepted && job.shownTicket.hash === ticketHash;
      if (!accepted && !job.merged) return { end: "doubted", reason: seen.doubt, ticketHash };
      if (accepted) await vouch(db, job.project, job.card, ticketHash);
    }
    await pinTicket(db, job.id, ticket);
    const { criteria } = parseTicket(ticket.body, ticket.title);

    try {
      const { pin, base } = await readBase(context);
      return {
        end: "pinned",
        pin,
        base,
        criteria,
        ticketHash,
        unproven: await unprovenKey(db, context, pin, base),
      };
    } catch (error) {
      if (!isManifestProblem(error)) throw error;
      const reason = `${error.message}\n${error.remedy}\nCommit the corrected ${manifestPath}, then resume.`;
      return { end: "invalid", reason };
    }
  },
};
