import { usePathname, useSearchParams } from "next/navigation";
import { Fragment, type ReactNode } from "react";
import { Empty, HomeLink } from "../ui/states.tsx";
import { TabLinks } from "../ui/tabs.tsx";
import { PageTitle, useProject } from "./installation.tsx";
import { projectPages } from "./project-pages.ts";

/** The heading and the tabs of the project that the address names. */
export function ProjectFrame({ children }: { children(project: string): ReactNode }): ReactNode {
  const path = usePathname();
  const project = useSearchParams().get("project");
  const settings = useProject(project);
  if (!project) {
    return (
      <Empty title="This address names no project">
        <PageTitle>No project</PageTitle>
        <HomeLink />
      </Empty>
    );
  }
  const links = projectPages(settings ?? { name: project }, path);
  const label = links.find(({ current }) => current)?.label;
  return (
    <div className="space-y-4">
      <PageTitle>{path === "/board" ? project : `${label} of ${project}`}</PageTitle>
      <div>
        <h1 className="font-semibold text-xl tracking-tight">{project}</h1>
        <TabLinks label="Project" links={links} />
      </div>
      <Fragment key={project}>{children(project)}</Fragment>
    </div>
  );
}
