import { and, eq, like, lt } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { keepFile, readKeptFile } from "./kept-files.ts";
import { keptFiles } from "./tables.ts";

/** No path in a workspace starts with a slash, so these are never taken for a gate's artifacts. */
const FOLDER = "/pages/";

interface Owner {
  jobId: string;
  key: number;
}

export const keepPicture = (db: Db, owner: Owner, name: string, data: Uint8Array): Promise<number> =>
  keepFile(db, { ...owner, path: `${FOLDER}${name}.png`, imageType: "image/png", role: "viewer", data });

/** What is known of an effect's pictures is kept beside them, and for as long. */
export const keepPictureList = (db: Db, owner: Owner, list: unknown): Promise<number> =>
  keepFile(db, {
    ...owner,
    path: `${FOLDER}list.json`,
    imageType: null,
    role: "viewer",
    data: Buffer.from(JSON.stringify(list)),
  });

/** Null if it is no longer kept. */
export async function readPictureList<T>(db: Db, id: number): Promise<T | null> {
  const file = await readKeptFile(db, id);
  return file && JSON.parse(Buffer.from(file.data).toString());
}

/** Nothing shows the pictures of a job's earlier commits. */
export async function removeEarlierPictures(db: Db, { jobId, key }: Owner): Promise<void> {
  await db
    .delete(keptFiles)
    .where(and(eq(keptFiles.jobId, jobId), lt(keptFiles.key, key), like(keptFiles.path, `${FOLDER}%`)));
}
