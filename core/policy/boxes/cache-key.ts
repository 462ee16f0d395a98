import type { BoxSpec } from "../../contracts/boxes/box.ts";
import type { Project } from "../../contracts/projects/project.ts";

/**
 * A project's mirror, cached commits and images are stored under this key. A project gets a new key when it is added
 * and when its repository's address changes, so it never uses caches that an earlier repository left on a machine.
 */
export const cacheKeyOf = (of: Project | Pick<BoxSpec, "project" | "cacheKey">): string =>
  of.cacheKey ?? ("name" in of ? of.name : of.project);

/** The dot is unambiguous, since no project's name has one. */
export const cacheKeyFor = (project: string, random: string): string => `${project}.${random}`;

export const projectOfCacheKey = (key: string): string => key.split(".")[0] ?? key;
