import type { Ticket } from "../../../core/contracts/card.ts";
import type { AnswerInput } from "../../../core/contracts/jobs/wait.ts";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { useDraft } from "../ui/forms/use-draft.ts";

interface PlanFields {
  plan: string;
  /** One to a line. */
  criteria: string;
  split: Ticket[];
  /** The person declines the split. */
  asOne: boolean;
}

export interface PlanDraft extends PlanFields {
  edited: boolean;
  /** Only what differs from the agent's proposal, as `answer` takes it. */
  edits: AnswerInput;
  change(fields: Partial<PlanFields>): void;
  forget(): void;
}

/** A person's edits of the plan that waits for approval. The next plan has another wait, and starts without them. */
export function usePlan({ project, id, job }: CardDetail): PlanDraft {
  const proposed: PlanFields = {
    plan: job?.plan ?? "",
    criteria: job?.criteria.map((it) => it.replace(/\s*\n\s*/g, " ")).join("\n") ?? "",
    split: job?.split ?? [],
    asOne: false,
  };
  const key = `${project}:${id}:${job?.id}:${job?.wait?.id}:plan`;
  const [stored, store, { edited }] = useDraft(key, JSON.stringify(proposed));
  const fields: PlanFields = JSON.parse(stored);
  const { plan, criteria, split, asOne } = fields;
  const children = asOne ? [] : split;
  return {
    ...fields,
    edited,
    edits: {
      ...(plan !== proposed.plan && { plan }),
      ...(criteria !== proposed.criteria && { criteria: criteria.split("\n").filter((it) => it.trim()) }),
      ...(JSON.stringify(children) !== JSON.stringify(proposed.split) && { children }),
    },
    change: (changed) => store(JSON.stringify({ ...fields, ...changed })),
    forget: () => store(null),
  };
}
