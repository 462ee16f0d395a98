import type { BoxSpec } from "../../contracts/boxes/box.ts";
import type { Project } from "../../contracts/projects/project.ts";

/**
 * What a project's mirror, cached commits and images are kept under. A project gets a new key when it is added and when
 * its repository's address changes, so it never meets what an earlier repository has left on some machine.
 */
export const cacheKeyOf = (of: Project | Pick<BoxSpec, "project" | "cacheKey">): string =>
  of.cacheKey ?? ("name" in of ? of.name : of.project);

/** No project's name has a dot. */
export const cacheKeyFor = (project: string, random: string): string => `${project}.${random}`;

export const projectOfCacheKey = (key: string): string => key.split(".")[0] ?? key;
