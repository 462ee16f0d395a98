import type { Project } from "../core/contracts/projects/project.ts";
import type { Db } from "../db/connect.ts";
import { listProjects } from "../db/projects/projects.ts";
import type { Routine } from "./routine.ts";
import type { Services } from "./services.ts";

export interface ProjectRoutines {
  /** Starts and ends routines as projects come and go. */
  scan(): Promise<void>;
  poke(project: string): void;
  close(): Promise<void>;
}

/** A project can be removed at any moment. */
export const findProject = async (db: Db, name: string): Promise<Project | undefined> =>
  (await listProjects(db)).find((it) => it.name === name);

/** What fails because its project has just been removed is no news. */
export const warnUnlessGone =
  ({ db, warn }: Services, name: string, what: string) =>
  async (error: unknown): Promise<void> => {
    if (await findProject(db, name).catch(() => true)) warn(what, error);
  };

/** Each project that is `wanted` has a routine of its own, so that a slow one holds up no other. */
export function projectRoutines(
  { db }: Services,
  wanted: (project: Project) => boolean,
  start: (name: string) => Routine,
): ProjectRoutines {
  const routines = new Map<string, Routine>();
  return {
    async scan() {
      const names = (await listProjects(db)).filter(wanted).map(({ name }) => name);
      for (const name of names) if (!routines.has(name)) routines.set(name, start(name));
      for (const [name, { close }] of routines) {
        if (names.includes(name)) continue;
        routines.delete(name);
        await close();
      }
    },
    poke: (project) => routines.get(project)?.poke(),
    close: async () => void (await Promise.all([...routines.values()].map(({ close }) => close()))),
  };
}
