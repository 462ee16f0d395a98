import { type ComponentProps, type ReactNode, useId } from "react";
import { useProblem } from "./form.tsx";
import { Remedy } from "./remedy.tsx";

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** The field's name in the action's input. Inside a `Form`, an error about that field is shown here. */
  name?: string;
}

interface ControlProps {
  id: string;
  name: string | undefined;
  "aria-describedby": string | undefined;
  "aria-invalid": true | undefined;
  className: string;
}

/** A label, a hint and a refusal around any control. */
export function FieldFrame({
  label,
  hint,
  name,
  children,
}: Labelled & { children(controlProps: ControlProps): ReactNode }): ReactNode {
  const id = useId();
  const problem = useProblem(name, label);
  const descriptions = [problem && `${id}-problem`, hint && `${id}-hint`].filter(Boolean);
  return (
    <div className="min-w-0 space-y-1">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {children({
        id,
        name,
        "aria-describedby": descriptions.join(" ") || undefined,
        "aria-invalid": problem ? true : undefined,
        className: "field",
      })}
      {problem && (
        <div id={`${id}-problem`} role="alert">
          <Remedy className="text-bad">{problem}</Remedy>
        </div>
      )}
      {hint && (
        <p id={`${id}-hint`} className="text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field({ label, hint, ...props }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <FieldFrame label={label} hint={hint} name={props.name}>
      {(controlProps) => <input {...controlProps} {...props} />}
    </FieldFrame>
  );
}

export function SelectField({ label, hint, ...props }: Labelled & ComponentProps<"select">): ReactNode {
  return (
    <FieldFrame label={label} hint={hint} name={props.name}>
      {(controlProps) => <select {...controlProps} {...props} />}
    </FieldFrame>
  );
}

export function TextField({ label, hint, ...props }: Labelled & ComponentProps<"textarea">): ReactNode {
  return (
    <FieldFrame label={label} hint={hint} name={props.name}>
      {(controlProps) => <textarea {...controlProps} {...props} />}
    </FieldFrame>
  );
}
