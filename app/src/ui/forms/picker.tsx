import type { ReactNode } from "react";

interface Props<T extends string> {
  label: string;
  value: T;
  /** Pairs of a value and its label. */
  options: [T, string][];
  onChange(value: NoInfer<T>): void;
}

/** A select in a toolbar, whose options say what it is for. */
export function Picker<T extends string>({ label, value, options, onChange }: Props<T>): ReactNode {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={({ target }) => onChange(target.value as T)}
      className="field w-auto max-w-48"
    >
      {options.map(([key, name]) => (
        <option key={key} value={key}>
          {name}
        </option>
      ))}
    </select>
  );
}
