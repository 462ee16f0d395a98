import type { Project } from "../../../core/contracts/projects/project.ts";
import { productPath, releasesPath, techLeadPath } from "../../../core/formats/links.ts";
import { boardPath } from "../ui/routes.ts";

/** A project's tabs. `path` is the page that is open, which always has one. */
export function projectPages(
  { name, productRole }: Pick<Project, "name"> & Partial<Project>,
  path = "",
): { href: string; label: string; current: boolean }[] {
  return [
    { href: boardPath(name), label: "Board" },
    { href: releasesPath(name), label: "Releases" },
    { href: techLeadPath(name), label: "Tech-lead" },
    ...(productRole || path === "/product" ? [{ href: productPath(name), label: "Product" }] : []),
  ].map((page) => ({ ...page, current: page.href.startsWith(`${path}?`) }));
}
