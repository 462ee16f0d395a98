import { usePathname, useSearchParams } from "next/navigation";
import { Fragment, type ReactNode } from "react";
import { boardPath, releasesPath } from "../ui/routes.ts";
import { Empty, HomeLink } from "../ui/states.tsx";
import { TabLinks } from "../ui/tabs.tsx";
import { PageTitle } from "./installation.tsx";

/** The heading and the tabs of the project that the address names. */
export function ProjectFrame({ children }: { children(project: string): ReactNode }): ReactNode {
  const path = usePathname();
  const project = useSearchParams().get("project");
  if (!project) {
    return (
      <Empty title="This address names no project">
        <PageTitle>No project</PageTitle>
        <HomeLink />
      </Empty>
    );
  }
  const links = [
    { href: boardPath(project), label: "Board", current: path === "/board" },
    { href: releasesPath(project), label: "Releases", current: path === "/releases" },
  ];
  return (
    <div className="space-y-4">
      <PageTitle>{path === "/releases" ? `Releases of ${project}` : project}</PageTitle>
      <div>
        <h1 className="font-semibold text-xl tracking-tight">{project}</h1>
        <TabLinks label="Project" links={links} />
      </div>
      <Fragment key={project}>{children(project)}</Fragment>
    </div>
  );
}
