import type { CardDetail, ReportView } from "../core/contracts/views.ts";
import type { OutputOf } from "../main/client.ts";
import { indented } from "./output.ts";
import { moment } from "./render.ts";
import { paint } from "./style.ts";

export function renderExchange({ id, text, why, proposal }: OutputOf<"lead.ask">): string {
  const offer = proposal?.state === "open" && [
    `${paint("bold", "It proposes:")} ${proposal.label}`,
    ...(proposal.detail ? [indented(proposal.detail, "  > ")] : []),
    `To carry that out${proposal.role === "operator" ? "" : `, as an ${proposal.role}`}: ${paint("cyan", `beeverforge confirm ${id}`)}`,
  ];
  return [text, why, (offer || []).join("\n")].filter(Boolean).join("\n\n");
}

/** What the tech-lead has to say about a card's open wait. */
export function renderAdvice({ job }: CardDetail, { exchanges, retryAt }: OutputOf<"lead.thread">): string {
  if (retryAt) return `Unless somebody answers, this is tried again at ${moment(retryAt)}.`;
  const diagnosis = job?.wait && exchanges.findLast(({ wait }) => wait === job.wait?.id);
  if (!diagnosis) return "";
  if (diagnosis.state === "open") return "The tech-lead is looking into it.";
  if (diagnosis.state !== "answered") return `The tech-lead has no diagnosis. ${diagnosis.failure ?? ""}`;
  return `${paint("bold", "The tech-lead says:")}\n${indented(renderExchange(diagnosis))}`;
}

export const renderReport = ({ project, title, message }: ReportView): string =>
  `${project}  ${paint("bold", title)}\n${indented(message)}`;
