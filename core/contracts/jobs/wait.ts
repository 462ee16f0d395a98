import type { Ticket } from "../card.ts";
import type { PersonRole } from "../people.ts";
import type { Cause } from "./causes.ts";

/** Every option that a wait can offer, with the role that it takes. */
export const optionRoles = {
  resume: "operator",
  skip: "operator",
  continue: "operator",
  adjust: "operator",
  discard: "operator",
  merge: "approver",
  push: "approver",
  approve: "approver",
  reject: "approver",
  rollback: "approver",
  revert: "operator",
} as const satisfies Record<string, PersonRole>;
export type OptionKey = keyof typeof optionRoles;

export interface WaitOption<K extends OptionKey = OptionKey> {
  key: K;
  label: string;
  /** The commit that this option acts on, where that is not the wait's. */
  commit?: string;
  /** The version of the tag that it makes, unless the answer names another. */
  version?: string;
}

export interface Question {
  cause: Cause;
  message: string;
  options: WaitOption[];
}

export interface PersonWait extends Question {
  /** The number of the fact that opened it. */
  id: number;
  since: number;
  commit: string | null;
}

export interface AnswerInput {
  note?: string;
  version?: string;
  /** These three are a person's edits of the plan that they approve. No children means no split. */
  plan?: string;
  criteria?: string[];
  children?: Ticket[];
}

/** All that a seal signs. */
export interface Answer {
  jobId: string;
  waitId: number;
  option: OptionKey;
  commit: string | null;
  person: string;
  input: AnswerInput;
  expiresAt: number;
  nonce: string;
}

/** The commit that an answer with this option has to name. */
export const commitOf = (wait: PersonWait, option: WaitOption): string | null => option.commit ?? wait.commit;

/** Whether the option means nothing without words for the agent. */
export const needsNote = (cause: string | undefined, option: string): boolean =>
  option === "adjust" || (option === "resume" && cause === "question");

/** The options that `prod_approvers` reserves. */
export const releaseOptions: OptionKey[] = ["approve", "reject", "rollback"];

/** The options that cannot be taken back, and so ask once more. */
export const consequences: Partial<Record<string, string>> = {
  discard: "The job ends without a merge, and the card goes back to Backlog.",
  skip: "The job ends here and cannot be resumed. What is merged stays merged.",
  reject: "The job ends without a release. The change stays merged.",
  rollback: "The earlier release goes to production again, under a new tag.",
  revert:
    "The job ends, and a new card undoes its change. Production stays as it is until that card is released.",
  push: "What looked like a secret is pushed to the repository, where others can read it.",
} satisfies Partial<Record<OptionKey, string>>;
