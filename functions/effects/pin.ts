import { createHash } from "node:crypto";
import type { Job } from "../../core/contracts/job.ts";
import { manifestPath } from "../../core/contracts/manifest.ts";
import { parseTicket } from "../../core/formats/ticket.ts";
import { pinTicket } from "../../db/jobs.ts";
import { isManifestProblem, readBase } from "../base-branch.ts";
import type { Handler } from "./handler.ts";

export const pin: Handler<"pin", Job> = {
  async run(context) {
    const { db, job, tracker } = context;
    const ticket = await tracker.read(job.card);
    await pinTicket(db, job.id, ticket);
    const { criteria } = parseTicket(ticket.body, ticket.title);
    const ticketHash = createHash("sha256").update(`${ticket.title}\n${ticket.body}`).digest("hex");
    try {
      return { end: "pinned", ...(await readBase(context)), criteria, ticketHash };
    } catch (error) {
      if (!isManifestProblem(error)) throw error;
      const reason = `${error.message}\n${error.remedy}\nCommit the corrected ${manifestPath}, then resume.`;
      return { end: "invalid", reason };
    }
  },
};
