import type { ReactNode } from "react";
import { textOf } from "../../../core/contracts/projects/setting.ts";
import { settings } from "../../../main/project-settings.ts";
import { useFormFields } from "../ui/forms/form.tsx";
import { Overtaken } from "../ui/forms/overtaken.tsx";
import { Prose } from "../ui/text.tsx";
import type { EditedProject, ProjectField } from "./project-fields.ts";

interface Props {
  project: EditedProject;
  /** The edited settings, as they were when their edit began. */
  was: Partial<EditedProject>;
  onDrop(fields: ProjectField[]): void;
  onKeep(fields: ProjectField[]): void;
}

/** It shows while somebody else has changed a setting that is being edited. */
export function OvertakenSettings({ project, was, onDrop, onKeep }: Props): ReactNode {
  const { labels } = useFormFields();
  const fields = settings.filter(
    (field) => textOf(field, { ...project, ...was }[field.key]) !== textOf(field, project[field.key]),
  );
  if (fields.length === 0) return null;
  return (
    <Overtaken onDrop={() => onDrop(fields)} onKeep={() => onKeep(fields)}>
      {fields.map((field) => (
        <Prose key={field.key}>
          {`Somebody has changed “${labels.get(field.key) ?? field.label}” meanwhile. It is now: ${textOf(field, project[field.key]) || "empty"}`}
        </Prose>
      ))}
    </Overtaken>
  );
}
