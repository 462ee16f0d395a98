import type { ReactNode } from "react";
import { releasesPath } from "../../../core/formats/links.ts";
import { inert } from "../../../core/formats/text.ts";
import { useInstallation } from "../shell/installation.tsx";
import { TextLink } from "../ui/link.tsx";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";
import { RollbackButton, useRollback } from "./rollback.tsx";

/** Shows an alert for each red production. With `project`, it shows every report that leads to its Releases page. */
export function ProductionAlerts({ project }: { project?: string }): ReactNode {
  const reports = useInstallation().inbox.data?.reports ?? [];
  const [dialog, rollBack] = useRollback();
  const alerts = reports.filter(({ urgent, path }) => (project ? path === releasesPath(project) : urgent));
  return (
    <>
      {alerts.map(({ id, project: name, title, message, path, urgent, at }) => (
        <section
          key={id}
          aria-label={title}
          className={`space-y-2 rounded-lg border p-4 ${urgent ? "border-bad/50 bg-bad-soft" : "border-warn/50 bg-warn-soft"}`}
        >
          <div className="flex items-baseline justify-between gap-3">
            <h2 className={`font-semibold text-base ${urgent ? "text-bad" : "text-warn"}`}>{inert(title)}</h2>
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
