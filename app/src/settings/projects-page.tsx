"use client";

import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { PauseButton, PauseNotice } from "../pickup/pickup.tsx";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Section } from "../ui/text.tsx";
import { DailyCap } from "./daily-cap.tsx";
import { ProjectRow } from "./project-row.tsx";

export function ProjectsPage(): ReactNode {
  const { projects } = useInstallation();
  const may = useMay();
  if (!projects.data) return <Pending live={projects} />;
  return (
    <div className="space-y-8">
      <div className="space-y-3">
        <PauseNotice />
        {projects.data.length === 0 ? (
          <Empty title="No projects yet" />
        ) : (
          <ul aria-label="Projects" className="box divide-y">
            {projects.data.map((project) => (
              <ProjectRow key={project.name + project.addedAt} project={project} />
            ))}
          </ul>
        )}
        <div className="flex flex-wrap gap-2">
          {may("admin") && (
            <ButtonLink look="primary" href="/new-project">
              <Plus size={14} />
              Add a project
            </ButtonLink>
          )}
          {projects.data.length > 0 && <PauseButton />}
        </div>
      </div>
      <Section id="spending" title="Spending">
        <DailyCap />
      </Section>
    </div>
  );
}
