import { type ChangeEvent, type ComponentProps, createElement, type ReactNode, useId } from "react";
import { Remedy } from "../remedy.tsx";
import { useProblem } from "./form.tsx";

type Control = "input" | "select" | "textarea";

type Props<Tag extends Control> = Omit<ComponentProps<Tag>, "onChange"> & {
  label: string;
  hint?: ReactNode;
  /** The field's name in the action's input. Inside a `Form`, an error about that field is shown here. */
  name?: string;
  onChange?(value: string): void;
};

/** A label, a hint and a refusal around a control. */
function Labelled<Tag extends Control>({
  tag,
  label,
  hint,
  name,
  onChange,
  ...props
}: Props<Tag> & { tag: Tag }): ReactNode {
  const id = useId();
  const problem = useProblem(name, label);
  const descriptions = [problem && `${id}-problem`, hint && `${id}-hint`].filter(Boolean);
  return (
    <div className="min-w-0 space-y-1">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {createElement(tag, {
        id,
        name,
        "aria-describedby": descriptions.join(" ") || undefined,
        "aria-invalid": problem ? true : undefined,
        className: "field",
        onChange: ({ target }: ChangeEvent<{ value: string }>) => onChange?.(target.value),
        ...props,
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

export const Field = (props: Props<"input">): ReactNode => <Labelled tag="input" {...props} />;
export const SelectField = (props: Props<"select">): ReactNode => <Labelled tag="select" {...props} />;
export const TextField = (props: Props<"textarea">): ReactNode => <Labelled tag="textarea" {...props} />;

export const optionsOf = (values: readonly string[], label = (value: string) => value): ReactNode =>
  values.map((value) => (
    <option key={value} value={value}>
      {label(value)}
    </option>
  ));

interface CheckboxProps {
  checked: boolean;
  onChange(checked: boolean): void;
  className?: string;
  children: ReactNode;
}

export function Checkbox({ checked, onChange, className = "", children }: CheckboxProps): ReactNode {
  return (
    <label className={`flex items-center gap-2 ${className}`}>
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      {children}
    </label>
  );
}
