import { z } from "zod";
import type { AdvisingRole } from "../ports/harness.ts";
import type { Column } from "./card.ts";
import type { WaitOption } from "./jobs/wait.ts";
import type { Redraft } from "./projects/redraft.ts";

export const purposes = ["diagnosis", "question", "lesson", "wish", "defect", "redraft"] as const;
export type Purpose = (typeof purposes)[number];

const rolesOfPurposes: Record<Purpose, AdvisingRole> = {
  diagnosis: "tech_lead",
  question: "tech_lead",
  lesson: "tech_lead",
  wish: "product",
  defect: "product",
  redraft: "redraft",
};

export const roleOf = (purpose: Purpose): AdvisingRole => rolesOfPurposes[purpose];

/** Where a card stood when a role was told of it. */
export interface SeenCard {
  card: number;
  /** Differs as soon as the card or its job moves on. */
  mark: string;
  column: Column;
  /** Whether it has a job that has not ended. */
  live: boolean;
  job: string | null;
  wait: { id: number; cause?: string; options: WaitOption[] } | null;
}

/** A call of the catalog that a person may confirm. The factory writes it, label and all. */
export interface Proposal {
  action: string;
  input: Record<string, unknown>;
  label: string;
  /** What it does that cannot be taken back, or text of the role's that it passes on. */
  detail: string | null;
  /** It holds only while this card has this mark. */
  anchor: Pick<SeenCard, "card" | "mark"> | null;
}

export const draftCardSchema = z.object({
  title: z.string(),
  description: z.string(),
  criteria: z.array(z.string()),
  /** Earlier cards of the same draft, counted from 1. */
  after: z.array(z.int()),
  /** Cards that are on the board already. */
  dependsOn: z.array(z.int()),
});
export type DraftCard = z.infer<typeof draftCardSchema>;

export const requirementSchema = z.object({ title: z.string(), text: z.string() });
export type Requirement = z.infer<typeof requirementSchema>;

/** A role's answer, once it has been checked. Each purpose fills only its own parts. */
export interface Reply {
  text: string;
  why?: string;
  proposal?: Proposal;
  questions?: string[];
  overlaps?: { card: number; why: string }[];
  draft?: { requirement: Requirement | null; cards: DraftCard[] };
}

/** `dropped`: what it was about was settled before the role had answered. */
export const exchangeStates = ["open", "answered", "failed", "dropped"] as const;

/** One thing that a role is asked, and what came of it.  */
export interface Exchange {
  id: string;
  project: string;
  purpose: Purpose;
  card: number | null;
  /** Of a diagnosis. */
  jobId: string | null;
  waitId: number | null;
  wish: number | null;
  /** Null for a diagnosis, which nobody asks for. Of a lesson, who wrote the correction. */
  person: string | null;
  said: string;
  state: (typeof exchangeStates)[number];
  /** The pass that it has come to, from 1, and the last one that was launched. */
  pass: number;
  launched: number;
  sightings: SeenCard[];
  reply: Reply | null;
  /** For the purpose `redraft`, which has no reply: what was asked, and what came of it. */
  redraft: Redraft | null;
  /** Why it failed, or why the last answer was not valid. */
  problem: string | null;
  /** Null when unknown. */
  costUsd: number | null;
  /** Some of the cost is for a model without a price. */
  estimated: boolean;
  confirmedBy: string | null;
  createdAt: Date;
}

/** No job's id starts so. Passes and boxes are named after either. */
export const EXCHANGE_PREFIX = "role";

export const boxOfExchange = ({ id, pass }: Pick<Exchange, "id" | "pass">): string => `${id}-${pass}`;

/**
 * A wish is talked over until its cards are confirmed, built, and delivered. Then it is accepted, or it is faulty
 * until a defect card is confirmed.
 */
export const wishStates = ["drafting", "building", "delivered", "faulty", "accepted", "dropped"] as const;
export type WishState = (typeof wishStates)[number];

/** What an advising role brings to a pass: the question, and what to make of the answer. */
export interface Adviser {
  /** `additions` are the project's own sections for this role. */
  brief(exchange: Exchange, additions: string[]): Promise<{ prompt: string; answerSchema: z.ZodType }>;
  /** An answer that is not valid may ask for another pass. `clean` takes secrets out of a text. */
  judge(exchange: Exchange, answer: string, clean: (text: string) => string): Partial<Exchange>;
}
