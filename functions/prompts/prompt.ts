import type { PassTask } from "../../core/contracts/jobs/effect.ts";
import { fenced } from "../../core/formats/text.ts";
import { pinnedTicket } from "../../db/jobs/jobs.ts";
import type { EffectContext } from "../effects/handler.ts";
import { writingRules } from "./briefs.ts";
import { projectDocuments } from "./context.ts";
import { jobRoleOf } from "./roles.ts";

const section = (heading: string, text: string | null): string[] =>
  text ? [`## ${heading}\n\n${text}`] : [];

export async function promptFor(context: EffectContext, task: PassTask): Promise<string> {
  const { db, job } = context;

  const { title, body } = await pinnedTicket(db, job.id);
  const { brief, writes, independent } = jobRoleOf(task);
  const parts = [
    `Role: ${task.role}`,
    await brief(context, task),
    ...(writes ? [writingRules(context)] : []),
    ...section("Ticket", fenced(`# ${title}\n\n${body}`.trimEnd())),
    ...section(
      "Criteria",
      job.ticket.criteria.map((criterion, index) => `${index + 1}. ${criterion}`).join("\n"),
    ),
    ...section("Notes from the team, oldest first", job.assignment.notes.map(fenced).join("\n\n")),
    ...section("Plan", independent ? null : job.assignment.plan),
    ...section(
      "The last try",
      independent || !job.assignment.setback
        ? null
        : `${job.assignment.setback}\nWhat was kept of its work is in the workspace.`,
    ),
    ...section(
      "Left out of the change so far",
      independent || !job.change.leftOut.length ? null : fenced(job.change.leftOut.join("\n")),
    ),
    ...(await projectDocuments(context)),
  ];
  return `${parts.join("\n\n")}\n`;
}
