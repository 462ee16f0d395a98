import { and, eq, like } from "drizzle-orm";
import type { ArtifactRun, ArtifactRunView } from "../../core/contracts/artifacts.ts";
import { hasRole, type PersonRole } from "../../core/contracts/people.ts";
import { filePath } from "../../core/formats/links.ts";
import { runsToDrop } from "../../core/policy/artifacts/room.ts";
import type { Db } from "../connect.ts";
import { saveArtifact } from "./artifacts.ts";
import { dropKeptFiles, listKeptFiles } from "./kept-files.ts";
import { wholeData } from "./pieces.ts";
import { artifacts } from "./tables.ts";

/** Oldest first. Files that this role may not open have no address. */
export async function viewArtifactRuns(db: Db, jobId: string, role: PersonRole): Promise<ArtifactRunView[]> {
  const rows = await db
    .select({ data: wholeData })
    .from(artifacts)
    .where(and(eq(artifacts.jobId, jobId), like(artifacts.name, "files:%")));
  const kept = rows.length > 0 ? await listKeptFiles(db, jobId) : [];
  const open = kept.filter((file) => hasRole({ role }, file.role));
  const urls = new Map(open.map(({ id, key, path }) => [`${key} ${path}`, filePath(id)]));
  return rows
    .map(({ data }): ArtifactRun => JSON.parse(data.toString()))
    .sort((a, b) => a.key - b.key)
    .map((run) => ({
      ...run,
      withheld: kept.some((file) => file.key === run.key && !hasRole({ role }, file.role)),
      files: run.files.map((file) => ({ ...file, url: urls.get(`${run.key} ${file.path}`) ?? null })),
    }));
}

/** Makes a run's stored files known, and takes the room for them from earlier runs. */
export function recordArtifactRun(
  db: Db,
  job: { id: string; head: string },
  run: ArtifactRun,
): Promise<void> {
  return db.transaction(async (tx) => {
    await saveArtifact(tx, job.id, `files:${run.key}`, Buffer.from(JSON.stringify(run)));
    const kept = (await viewArtifactRuns(tx, job.id, "admin")).filter(({ files }) =>
      files.some(({ url }) => url),
    );
    await dropKeptFiles(tx, job.id, runsToDrop(kept, job.head));
  });
}
