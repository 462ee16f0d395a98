import { z } from "zod";
import type { Exchange, Proposal, SeenCard } from "../../core/contracts/exchange.ts";
import {
  consequences,
  needsNote,
  type OptionKey,
  optionRoles,
  releaseOptions,
} from "../../core/contracts/jobs/wait.ts";
import type { PersonRole } from "../../core/contracts/people.ts";
import { boardRows } from "../../db/board/rows.ts";
import type { Db } from "../../db/connect.ts";
import { InvalidAnswer } from "../script.ts";
import { sightingOf } from "../sightings.ts";

// The model only picks from this list. The call and its label are made here, so a button does what it says.

const DAY_MS = 24 * 60 * 60_000;
const LESSON_DAYS = 7;

export const suggestionSchema = z.object({
  action: z.enum(["answer", "stop", "start", "create_card", "pause_pickup", "resume_pickup"]),
  card: z.int().nullish(),
  option: z.string().max(100).nullish(),
  title: z.string().trim().max(255).nullish(),
  note: z.string().trim().max(10_000).nullish(),
});
export type Suggestion = z.infer<typeof suggestionSchema>;

const proposable = ({ wait }: SeenCard) =>
  wait?.options.filter(({ key }) => !releaseOptions.includes(key)) ?? [];

type Call = Omit<Proposal, "anchor">;

function answering(project: string, seen: SeenCard, { option: key, note }: Suggestion): Call {
  const { card, job, wait } = seen;
  const option = proposable(seen).find((it) => it.key === key);
  if (!wait || !option) {
    const keys = proposable(seen).map((it) => it.key);
    throw new InvalidAnswer(`For card ${card} you may propose ${keys.join(", ") || "no option"}.`);
  }
  if (needsNote(wait.cause, option.key) && !note)
    throw new InvalidAnswer(`The option ${option.key} needs a note.`);
  const details = [consequences[option.key], note && `With this note: ${note}`];
  return {
    action: "answer",
    input: { project, card, job, wait: wait.id, option: option.key, ...(note && { note }) },
    label: `Answer card ${card}: ${option.label}`,
    detail: details.filter(Boolean).join("\n") || null,
  };
}

function onCard(project: string, seen: SeenCard, suggestion: Suggestion): Call {
  const { card } = seen;
  if (suggestion.action === "answer") return answering(project, seen, suggestion);
  if (suggestion.action === "stop" && !seen.live) throw new InvalidAnswer(`Card ${card} has no job to stop.`);
  if (suggestion.action === "start" && seen.column !== "backlog")
    throw new InvalidAnswer(`Card ${card} is not in Backlog.`);
  return suggestion.action === "stop"
    ? {
        action: "card.stop",
        input: { project, card, job: seen.job },
        label: `Stop card ${card}`,
        detail: "Its job ends, and its work so far is kept.",
      }
    : {
        action: "card.move",
        input: { project, card, column: "todo" },
        label: `Move card ${card} to To do`,
        detail: null,
      };
}

function onProject({ id, project }: Exchange, { action, title, note }: Suggestion): Call {
  if (action === "resume_pickup")
    return {
      action: "pickup.resume",
      input: { project },
      label: `Resume pickup in ${project}`,
      detail: null,
    };
  if (action === "pause_pickup") {
    const why = note?.replace(/\s+/g, " ").slice(0, 200) || undefined;
    return {
      action: "pickup.pause",
      input: { project, note: why },
      label: `Pause pickup in ${project}`,
      detail: why ?? null,
    };
  }
  if (!title) throw new InvalidAnswer("A new card needs a title.");
  return {
    action: "card.create",
    input: { project, title, body: note ?? "", key: id },
    label: "Create a card in Backlog",
    detail: `${title}\n\n${note ?? ""}`.trim(),
  };
}

export function proposalOf(suggestion: Suggestion, exchange: Exchange): Proposal {
  const needsCard = ["answer", "stop", "start"].includes(suggestion.action);
  const card = (needsCard && suggestion.card) || exchange.card;
  const seen = exchange.sightings.find((it) => it.card === card);
  const anchor = seen ? { card: seen.card, mark: seen.mark } : null;
  if (!needsCard) return { ...onProject(exchange, suggestion), anchor };
  if (!seen) throw new InvalidAnswer("Name one of the cards that you were shown.");
  return { ...onCard(exchange.project, seen, suggestion), anchor };
}

/** Nothing that `prod_approvers` reserves can be proposed, so a role is all that it takes. */
export const roleToConfirm = ({ action, input }: Proposal): PersonRole =>
  action === "answer" ? optionRoles[input.option as OptionKey] : "operator";

/** For a proposal that is about no card. Nobody waits for a lesson, so it lasts longer. */
export const expiryOf = ({ purpose, createdAt }: Exchange): number =>
  createdAt.getTime() + DAY_MS * (purpose === "lesson" ? LESSON_DAYS : 1);

/** One about a card holds until that card moves on. */
export async function hasExpired(db: Db, exchange: Exchange): Promise<boolean> {
  const { project, reply } = exchange;
  const anchor = reply?.proposal?.anchor;
  if (!anchor) return Date.now() >= expiryOf(exchange);
  const [row] = await boardRows(db, project, anchor.card);
  return !row || sightingOf(row).mark !== anchor.mark;
}
