import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface Wiring {
  id: string;
  "aria-describedby": string | undefined;
  className: string;
}

function Frame({ label, hint, children }: Labelled & { children(wiring: Wiring): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="min-w-0 space-y-1">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined, className: "field" })}
      {hint && (
        <p id={`${id}-hint`} className="text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

/** A labelled input. */
export function Field({ label, hint, ...props }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Frame label={label} hint={hint}>
      {(wiring) => <input {...wiring} {...props} />}
    </Frame>
  );
}

/** A labelled select, with its options as children. */
export function SelectField({ label, hint, ...props }: Labelled & ComponentProps<"select">): ReactNode {
  return (
    <Frame label={label} hint={hint}>
      {(wiring) => <select {...wiring} {...props} />}
    </Frame>
  );
}

export function TextField({ label, hint, ...props }: Labelled & ComponentProps<"textarea">): ReactNode {
  return (
    <Frame label={label} hint={hint}>
      {(wiring) => <textarea {...wiring} {...props} />}
    </Frame>
  );
}
