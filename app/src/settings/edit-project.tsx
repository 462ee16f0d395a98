import { type ChangeEvent, type ReactNode, type SubmitEvent, useState } from "react";
import type { Check } from "../../../core/contracts/check.ts";
import type { Project } from "../../../core/contracts/project.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, SelectField, TextField } from "../ui/field.tsx";
import { Refused } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { type ProjectField, projectFields, settingOf, textOf } from "./project-fields.ts";

interface InputProps {
  field: ProjectField;
  value: string;
  kinds: Record<string, string[]>;
  onChange(event: ChangeEvent<{ value: string }>): void;
}

function Input({ field: { label, hint, kind, choices }, kinds, ...input }: InputProps): ReactNode {
  if (kind === "json") {
    return (
      <div className="sm:col-span-2">
        <TextField label={label} hint={hint} rows={4} spellCheck={false} {...input} />
      </div>
    );
  }
  if (!choices)
    return (
      <Field
        label={label}
        hint={hint}
        {...(kind === "number" && { type: "number", step: "any" })}
        spellCheck={false}
        {...input}
      />
    );
  const offered = typeof choices === "string" ? (kinds[choices] ?? [input.value]) : choices;
  return (
    <SelectField label={label} hint={hint} {...input}>
      {offered.map((choice) => (
        <option key={choice} value={choice}>
          {choice || "The repository's own"}
        </option>
      ))}
    </SelectField>
  );
}

interface Props {
  project: Project;
  onSaved(checks: Check[]): void;
  onClose(): void;
}

/** It sends only what was changed here, so it undoes nobody else's change. */
export function EditProject({ project, onSaved, onClose }: Props): ReactNode {
  const kinds = useLive("adapters", {}, () => false).data ?? {};
  const [group, setGroup] = useState("Agent");
  const [typed, setTyped] = useState<Record<string, string>>({});
  const { busy, refusal, attempt } = useAttempt();

  function save(event: SubmitEvent): void {
    event.preventDefault();
    attempt(async () => {
      const changes = Object.values(projectFields)
        .flat()
        .filter(({ key }) => key in typed)
        .map((field) => [field.key, settingOf(field, typed[field.key] ?? "")]);
      onSaved((await call("project.set", { name: project.name, ...Object.fromEntries(changes) })).checks);
      onClose();
    });
  }

  return (
    <Dialog wide title={`Settings of ${project.name}`} onClose={onClose}>
      <form onSubmit={save} className="space-y-4">
        <Tabs
          label="Settings"
          tabs={Object.keys(projectFields).map((key) => ({ key, label: key }))}
          current={group}
          onChange={setGroup}
        >
          <div className="grid content-start gap-3 sm:min-h-[29rem] sm:grid-cols-2">
            {projectFields[group]?.map((field) => (
              <Input
                key={field.key}
                field={field}
                kinds={kinds}
                value={typed[field.key] ?? textOf(field, project)}
                onChange={({ target }) => setTyped({ ...typed, [field.key]: target.value })}
              />
            ))}
          </div>
        </Tabs>
        <Refused refusal={refusal} />
        <div className="flex flex-wrap items-center justify-end gap-2">
          <p className="mr-auto text-muted text-xs">Changes hold from each job's next box on.</p>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" disabled={busy}>
            {busy ? "Checking…" : "Save"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
