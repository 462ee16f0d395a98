import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "../ui/link.tsx";
import { type Step, stepPath } from "../ui/routes.ts";

const labels: Record<Step, string> = {
  repository: "Repository",
  manifest: "Manifest",
  box: "Box",
  card: "First card",
};
export const steps = Object.keys(labels) as Step[];

export const goTo = (project: string, step: Step): void =>
  history.pushState(null, "", stepPath(project, step));

/** Every other way to the box's step proves the manifest that is committed. */
export const tryDraft = (project: string): void =>
  history.pushState(null, "", `${stepPath(project, "box")}&draft`);

/** Once the project is there, each step is a link. */
export function Stepper({ project, current }: { project: string | null; current: Step }): ReactNode {
  return (
    <ol aria-label="Steps" className="grid grid-cols-4 gap-2">
      {steps.map((step, index) => {
        const isReached = index <= steps.indexOf(current);
        const look = `block border-t-2 py-2 font-medium max-sm:text-xs ${isReached ? "border-accent" : ""} ${step === current ? "" : "text-muted"}`;
        const label = `${index + 1}. ${labels[step]}`;
        return (
          <li key={step} aria-current={step === current ? "step" : undefined}>
            {project && step !== current ? (
              <Link href={stepPath(project, step)} className={`${look} hover:text-ink`}>
                {label}
              </Link>
            ) : (
              <span className={look}>{label}</span>
            )}
          </li>
        );
      })}
    </ol>
  );
}

/** It takes the focus, since the button that led here is gone. */
export function StepHeading({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <div className="space-y-1">
      <h2 ref={heading} tabIndex={-1} className="font-semibold text-base outline-none">
        {title}
      </h2>
      <p className="text-muted">{children}</p>
    </div>
  );
}

export function Buttons({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap items-center justify-end gap-2">{children}</div>;
}

export function Caution({ children }: { children: ReactNode }): ReactNode {
  return <div className="space-y-2 rounded-md border border-warn/40 bg-warn-soft px-3 py-2">{children}</div>;
}
