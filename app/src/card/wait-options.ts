import type { PersonRole } from "../../../core/contracts/people.ts";
import { type OptionKey, optionRoles } from "../../../core/contracts/wait.ts";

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

const roles: Partial<Record<string, PersonRole>> = optionRoles;

export const roleFor = (option: string): PersonRole => roles[option] ?? "operator";
