import { type ReactNode, useState } from "react";
import type { Ticket } from "../../../core/contracts/card.ts";
import type { JobDetail } from "../../../core/contracts/views.ts";
import { useMay } from "../shell/installation.tsx";
import { AgentsWords } from "../thread/agents-words.tsx";
import { Plan } from "../thread/plan.tsx";
import { Button } from "../ui/button.tsx";
import { Checkbox, Field, TextField } from "../ui/forms/field.tsx";
import type { PlanDraft } from "./use-plan.ts";

const GROWING = "field field-sizing-content max-h-96 min-h-16";
const FEWEST_CARDS = 2;

function SplitFields({ draft: { split, change } }: { draft: PlanDraft }): ReactNode {
  const edit = (index: number, fields: Partial<Ticket>): void =>
    change({ split: split.map((card, at) => (at === index ? { ...card, ...fields } : card)) });
  return split.map(({ title, body }, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a proposed card has no id, and its fields have no state
    <div key={index} className="space-y-2 rounded-md border px-3 py-2">
      <Field
        name={`input.children.${index}.title`}
        label={`Title of card ${index + 1}`}
        value={title}
        onChange={(title) => edit(index, { title })}
      />
      <TextField
        name={`input.children.${index}.body`}
        label={`Ticket of card ${index + 1}`}
        value={body}
        onChange={(body) => edit(index, { body })}
        className={GROWING}
      />
      {split.length > FEWEST_CARDS && (
        <Button look="quiet" onClick={() => change({ split: split.toSpliced(index, 1) })}>
          Leave out card {index + 1}
        </Button>
      )}
    </div>
  ));
}

function PlanFields({ draft }: { draft: PlanDraft }): ReactNode {
  const { plan, criteria, split, asOne, change } = draft;
  const splits = split.length > 0 && !asOne;
  return (
    <>
      {split.length > 0 && (
        <Checkbox checked={asOne} onChange={(asOne) => change({ asOne })} className="min-h-6">
          Do not split it
        </Checkbox>
      )}
      {splits ? (
        <SplitFields draft={draft} />
      ) : (
        <>
          <TextField
            name="input.plan"
            label="Plan in Markdown"
            value={plan}
            onChange={(plan) => change({ plan })}
            className={GROWING}
          />
          <TextField
            name="input.criteria"
            label="Criteria, one to a line"
            hint="The review judges the change by these."
            value={criteria}
            onChange={(criteria) => change({ criteria })}
            className={GROWING}
          />
        </>
      )}
    </>
  );
}

/** The plan that waits for approval, to read or to edit. */
export function PlanApproval({ job, draft }: { job: JobDetail; draft: PlanDraft }): ReactNode {
  const [opened, setOpened] = useState(false);
  const mayEdit = useMay()("operator");
  const editing = mayEdit && (opened || draft.edited);

  function toggle(): void {
    draft.forget();
    setOpened(!editing);
  }

  return (
    <div className="space-y-2">
      {!editing && (
        <AgentsWords title="The agent's plan">
          {!job.plan && !job.split && <p>It did not say what the plan is. Write one, or send it back.</p>}
          <Plan plan={job.plan ?? ""} criteria={job.criteria} split={job.split ?? []} />
        </AgentsWords>
      )}
      {mayEdit && <Button onClick={toggle}>{editing ? "Drop my edits" : "Edit the plan"}</Button>}
      {editing && (
        <div className="space-y-3" onFocusCapture={() => setOpened(true)}>
          <PlanFields draft={draft} />
        </div>
      )}
    </div>
  );
}
