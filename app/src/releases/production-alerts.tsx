import type { ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";
import { useInstallation } from "../shell/installation.tsx";
import { TextLink } from "../ui/link.tsx";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";
import { RollbackButton, useRollback } from "./rollback.tsx";

/** Shows an alert for each red production, or only for that of `project`. */
export function ProductionAlerts({ project }: { project?: string }): ReactNode {
  const reports = useInstallation().inbox.data?.reports ?? [];
  const [dialog, rollBack] = useRollback();
  const alerts = reports.filter((report) => report.urgent && report.project === (project ?? report.project));
  return (
    <>
      {alerts.map(({ id, project: name, title, message, path, at }) => (
        <section
          key={id}
          aria-label={title}
          className="space-y-2 rounded-lg border border-bad/50 bg-bad-soft p-4"
        >
          <div className="flex items-baseline justify-between gap-3">
            <h2 className="font-semibold text-bad text-base">{inert(title)}</h2>
            <Ago at={at} />
          </div>
          <Prose>{message}</Prose>
          {!project && (
            <div className="flex flex-wrap items-center gap-3">
              <RollbackButton onClick={() => rollBack(name)} />
              <TextLink href={path}>Open Releases</TextLink>
            </div>
          )}
        </section>
      ))}
      {dialog}
    </>
  );
}
