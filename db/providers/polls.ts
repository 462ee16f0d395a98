import type { Db } from "../connect.ts";
import { addProjectWork, findWork } from "../work/queue.ts";

/** Why the project's tracker or forge could not be read, the last time. */
export const pollProblem = async (db: Db, project: string): Promise<string | null> =>
  (await findWork(db, { kind: "poll", key: project }))?.problem ?? null;

/** Has the project's tracker and forge read now. */
export const requestPoll = (db: Db, project: string): Promise<number> => addProjectWork(db, "poll", project);
