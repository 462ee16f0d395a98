import {
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type { FieldProblem, Refusal } from "../../../../core/contracts/refusal.ts";

type Labels = ReadonlyMap<string, string>;

interface FormFields {
  problems: FieldProblem[];
  /** The label of each field that is on the page, by its name. */
  labels: Labels;
  /** The labels of fields that may be missing from the page, such as those on another tab. */
  otherLabels?: Labels;
  setLabels?(change: (labels: Labels) => Labels): void;
}

const Context = createContext<FormFields>({ problems: [], labels: new Map() });

export const useFormFields = (): FormFields => use(Context);

export const isAbout = ({ path }: FieldProblem, name: string): boolean =>
  path === name || path.startsWith(`${name}.`);

interface FormProps extends ComponentProps<"form"> {
  refusal: Refusal | undefined;
  /** The labels of fields that are not always on the page. */
  labels?: Labels;
}

/**
 * A form whose fields each show their own error from `refusal`. The first such field gets the focus.
 * Sending it loads no page.
 */
export function Form({ refusal, labels: otherLabels, onSubmit, ...props }: FormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const [labels, setLabels] = useState<Labels>(new Map());
  const [focused, setFocused] = useState<Refusal>();
  const problems = refusal?.hints.fields ?? [];
  // The field may render later than the refusal, for example if it is on another tab.
  useEffect(() => {
    const field = refusal !== focused && form.current?.querySelector<HTMLElement>("[aria-invalid=true]");
    if (!field) return;
    field.focus();
    setFocused(refusal);
  });
  return (
    <Context value={{ problems, labels, otherLabels, setLabels }}>
      <form
        ref={form}
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit?.(event);
        }}
        {...props}
      />
    </Context>
  );
}

/** Returns the form's error for the field `name`, or "". */
export function useProblem(name: string | undefined, label: string): string {
  const { problems, setLabels } = useFormFields();
  useLayoutEffect(() => {
    if (!name) return;
    setLabels?.((labels) => new Map(labels).set(name, label));
    return () => setLabels?.((labels) => new Map([...labels].filter(([key]) => key !== name)));
  }, [name, label, setLabels]);
  if (!name) return "";
  const words = problems
    .filter((problem) => isAbout(problem, name))
    .map(({ path, message }) => {
      const steps = path
        .slice(name.length + 1)
        .split(".")
        .filter(Boolean);
      const place = steps.map((step) => (/^\d+$/.test(step) ? `Entry ${Number(step) + 1}` : step)).join(", ");
      return place ? `${place}: ${message}` : message;
    });
  return words.join("\n");
}
