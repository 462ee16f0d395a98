import type { Job, PinnedJob } from "../contracts/jobs/job.ts";
import { bullets, type Decision, type Stage } from "./stage.ts";

export function askAboutPlan({ ticket: { criteria, children }, assignment: { plan } }: PinnedJob): Decision {
  const parts = children
    ? [
        `The agent proposes to split the ticket into ${children.length} cards. None is made until you approve.`,
        ...children.map(({ title, body }, index) => `${index + 1}. ${title}\n${body}`.trim()),
      ]
    : [
        "The agent has a plan. No code is written until you approve it.",
        plan ?? "It did not say what the plan is. Write one, or send it back.",
        ...(criteria.length > 0 ? [`Criteria:\n${bullets(criteria)}`] : []),
      ];
  return {
    ask: {
      cause: "plan",
      message: parts.join("\n\n"),
      options: [
        { key: "continue", label: children ? "Approve the split" : "Approve the plan" },
        { key: "adjust", label: "Send it back" },
        { key: "skip", label: "Skip" },
      ],
    },
  };
}

/** Forgets the ticket, so that reading it again also drops all that agents have made of it. */
export function planAnew(job: Job): void {
  job.ticket.hash = null;
  job.ticket.children = null;
  job.repin = true;
}

export const planAnswers: Stage["answers"] = {
  continue(job, { input: { plan, criteria, children } }, cause) {
    if (cause !== "plan") return;
    job.assignment.planning = "approved";
    if (plan !== undefined) job.assignment.plan = plan || null;
    if (criteria) job.ticket.criteria = criteria;
    if (children) job.ticket.children = children.length > 0 ? children : null;
    return { go: job.ticket.children ? "size" : "floor" };
  },
  adjust(job) {
    planAnew(job);
    return undefined;
  },
};
