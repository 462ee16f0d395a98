import { type ReactNode, useEffect, useState } from "react";
import type { Check } from "../../../core/contracts/projects/check.ts";
import { textOf } from "../../../core/contracts/projects/setting.ts";
import { settings } from "../../../main/project-settings.ts";
import { asRefusal, call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { useInstallation } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, optionsOf, SelectField, TextField } from "../ui/forms/field.tsx";
import { Form } from "../ui/forms/form.tsx";
import { Refused } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { OvertakenSettings } from "./overtaken-settings.tsx";
import { type EditedProject, hintOf, type ProjectField, settingOf } from "./project-fields.ts";

interface InputProps {
  field: ProjectField;
  value: string;
  kinds: Record<string, string[]>;
  onChange(text: string): void;
}

function Input({ field, kinds, ...rest }: InputProps): ReactNode {
  const { choices } = field;
  const input = { name: field.key, label: field.label, hint: hintOf(field), ...rest };
  if (field.input === "entries") {
    return (
      <div className="sm:col-span-2">
        <TextField rows={4} spellCheck={false} {...input} />
      </div>
    );
  }
  if (!choices)
    return (
      <Field
        {...(field.input === "number" && { type: "number", step: "any" })}
        spellCheck={false}
        {...input}
      />
    );
  const offered = typeof choices === "string" ? (kinds[choices] ?? [input.value]) : choices;
  return (
    <SelectField {...input}>{optionsOf(offered, (choice) => choice || "The repository's own")}</SelectField>
  );
}

const labels = new Map(settings.map(({ key, label }) => [key, label]));
const tabs = [...new Set(settings.map(({ group = "" }) => group))].map((key) => ({ key, label: key }));

interface Props {
  project: EditedProject;
  /** The setting to show first. */
  setting: string | null;
  onSaved(checks: Check[]): void;
  onClose(): void;
}

/** A field's text, and the project as it was when the typing began. */
type Edits = ReadonlyMap<ProjectField, { text: string; from: EditedProject }>;

const groupOf = (path?: string | null): string | undefined =>
  settings.find(({ key }) => key === path?.split(".")[0])?.group;

/** It sends only what was changed here, with what that was before, so it undoes nobody else's change. */
export function EditProject({ project, setting, onSaved, onClose }: Props): ReactNode {
  const kinds = useLive("adapters", {}).data ?? {};
  const [group, setGroup] = useState(groupOf(setting) ?? "Agent");
  const [edits, setEdits] = useState<Edits>(new Map());
  const { busy, refusal, attempt, dismiss } = useAttempt(useInstallation().projects.reload);
  const was = Object.fromEntries([...edits].map(([{ key }, { from }]) => [key, from[key]]));
  useEffect(() => document.getElementsByName(setting ?? "")[0]?.focus(), [setting]);

  function type(field: ProjectField, text: string): void {
    setEdits(new Map(edits).set(field, { text, from: edits.get(field)?.from ?? project }));
  }

  function settle(fields: ProjectField[], keep: boolean): void {
    const settled = new Map(edits);
    for (const [field, edit] of edits) {
      if (!fields.includes(field)) continue;
      if (keep) settled.set(field, { ...edit, from: project });
      else settled.delete(field);
    }
    setEdits(settled);
    dismiss();
  }

  async function save(): Promise<void> {
    try {
      const changes = Object.fromEntries(
        [...edits].map(([field, { text }]) => [field.key, settingOf(field, text)]),
      );
      onSaved((await call("project.set", { name: project.name, ...changes, was })).checks);
      onClose();
    } catch (error) {
      setGroup((now) => groupOf(asRefusal(error).hints.fields?.[0]?.path) ?? now);
      throw error;
    }
  }

  return (
    <Dialog wide title={`Settings of ${project.name}`} onClose={onClose}>
      <Form refusal={refusal} labels={labels} onSubmit={() => attempt(save)} className="space-y-4">
        <Tabs label="Settings" tabs={tabs} current={group} onChange={setGroup}>
          <div className="grid content-start gap-3 sm:min-h-[29rem] sm:grid-cols-2">
            {settings
              .filter((field) => field.group === group)
              .map((field) => (
                <Input
                  key={field.key}
                  field={field}
                  kinds={kinds}
                  value={edits.get(field)?.text ?? textOf(field, project[field.key])}
                  onChange={(text) => type(field, text)}
                />
              ))}
          </div>
        </Tabs>
        {!busy && (
          <OvertakenSettings
            project={project}
            was={was}
            onDrop={(fields) => settle(fields, false)}
            onKeep={(fields) => settle(fields, true)}
          />
        )}
        <Refused refusal={refusal} />
        <div className="flex flex-wrap items-center justify-end gap-2">
          <p className="mr-auto text-muted text-xs">Changes hold from each job's next box on.</p>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" disabled={busy}>
            {busy ? "Checking…" : "Save"}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
