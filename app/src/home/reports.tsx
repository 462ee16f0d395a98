import type { ReactNode } from "react";
import { useInstallation } from "../shell/installation.tsx";
import { Section } from "../ui/text.tsx";
import { NewsList } from "./notices.tsx";

/** Shows what the factory and its roles report without being asked. */
export function Reports({ project }: { project?: string }): ReactNode {
  const all = useInstallation().inbox.data?.reports ?? [];
  const reports = all.filter((report) => !report.urgent && (!project || report.project === project));
  if (reports.length === 0) return null;
  return (
    <Section title="Reports">
      <NewsList
        items={reports.map((it) => ({ ...it, key: String(it.id), href: it.path, about: it.project }))}
      />
    </Section>
  );
}
