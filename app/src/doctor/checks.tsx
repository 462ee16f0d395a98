import type { ReactNode } from "react";
import type { Check } from "../../../core/contracts/projects/check.ts";
import { inert } from "../../../core/formats/text.ts";
import { verdictOn } from "../../../core/policy/boxes/doctor-verdict.ts";
import { Mark } from "../ui/mark.tsx";
import { Remedy, RemedyText } from "../ui/remedy.tsx";
import { Refused } from "../ui/states.tsx";
import { Bullets } from "../ui/text.tsx";
import { StoreCredential, SwitchImage } from "./fixes.tsx";
import type { Doctor } from "./use-doctor.ts";

const marks = { ok: "ok", warning: "held", failed: "failed" } as const;
const OUTPUT = "whitespace-pre-wrap rounded-md border bg-sunken px-3 py-2 text-xs leading-relaxed";

interface Fixable {
  /** Null for the installation's own checks. */
  project: string | null;
  onFixed(): void;
}

function Row({ check, project, onFixed }: Fixable & { check: Check }): ReactNode {
  const { name, status, message, remedy, credentials = [], image } = check;
  const [sentence = "", ...output] = inert(message).split("\n");
  return (
    <li className="flex gap-2.5 px-3 py-2">
      <Mark kind={marks[status]} />
      <div className="min-w-0 grow space-y-2">
        <p className="gap-3 sm:flex">
          <span className="block shrink-0 font-medium first-letter:uppercase sm:w-32">{inert(name)}</span>
          <span className={status === "ok" ? "text-muted" : ""}>
            <RemedyText quotes project={project ?? undefined}>
              {sentence}
            </RemedyText>
          </span>
        </p>
        {output.length > 0 && <pre className={OUTPUT}>{output.join("\n")}</pre>}
        {remedy && (
          <Remedy project={project ?? undefined} className="border-edge border-l-2 pl-3">
            {remedy}
          </Remedy>
        )}
        {credentials.length > 0 && <StoreCredential names={credentials} onDone={onFixed} />}
        {project && image && <SwitchImage project={project} image={image} onDone={onFixed} />}
      </div>
    </li>
  );
}

export function CheckList({ checks, ...rest }: Fixable & { checks: Check[] }): ReactNode {
  if (checks.length === 0) return null;
  return (
    <ul className="box divide-y">
      {checks.map((check) => (
        <Row key={`${check.name} ${check.message}`} check={check} {...rest} />
      ))}
    </ul>
  );
}

/** Groups checks by project. `doctor` puts a project's name before each of its checks. */
export function byProject(checks: Check[]): Map<string | null, Check[]> {
  const groups = new Map<string | null, Check[]>();
  for (const check of checks) {
    const [, project = null, name = check.name] = /^([\w-]+): (.*)$/s.exec(check.name) ?? [];
    groups.set(project, [...(groups.get(project) ?? []), { ...check, name }]);
  }
  return groups;
}

/** Shows what `doctor` is doing and printing, and then its result and what it did not check. */
export function Progress({ doctor, proved = false }: { doctor: Doctor; proved?: boolean }): ReactNode {
  const { report, refusal, running } = doctor;
  const ended = report?.finished ? verdictOn(report.checks, proved) : null;
  return (
    <div className="space-y-2">
      <p role="status" className="flex gap-2.5 font-medium">
        {(ended || running) && <Mark kind={ended ? marks[ended.status] : "running"} />}
        {ended?.text ?? (running && inert(report?.progress?.doing ?? "Waiting for the worker"))}
      </p>
      {ended && (
        <section aria-label="Not checked" className="space-y-1 text-muted">
          <p>Not checked:</p>
          <Bullets items={ended.unchecked} />
        </section>
      )}
      {report?.progress?.output && <pre className={OUTPUT}>{inert(report.progress.output)}</pre>}
      <Refused refusal={refusal} />
    </div>
  );
}
