"use client";

import type { ReactNode } from "react";
import { Reports } from "../home/reports.tsx";
import { ProjectFrame } from "../shell/project-frame.tsx";
import { Thread } from "./thread.tsx";

export function TechLeadPage(): ReactNode {
  return (
    <ProjectFrame>
      {(project) => (
        <div className="max-w-3xl space-y-6">
          <Reports project={project} />
          <Thread project={project} />
        </div>
      )}
    </ProjectFrame>
  );
}
