import { type MergeReceipt, type MergeRecord, statementSchema } from "../../core/contracts/receipts.ts";
import { parseJson } from "../../core/formats/json.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { landingIn } from "../../core/receipts/journal.ts";
import { mergeRecord } from "../../core/receipts/merge.ts";
import type { StoredJob } from "../../core/receipts/passes.ts";
import { placesOf, sightingsIn, untilRollback } from "../../core/receipts/sightings.ts";
import type { Db } from "../../db/connect.ts";
import { readJob, readJournal } from "../../db/jobs/journal.ts";
import { jobsOfCard } from "../../db/jobs/lists.ts";
import { passRows } from "../../db/receipts/occasions.ts";
import { readReceipt } from "../../db/receipts/receipts.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";
import { ancestryWith, readLanded } from "./landed.ts";

/** A receipt before it is dated. */
export type Undated<T> = Omit<T, "issuedAt" | "firstIssuedAt">;

const storedJob = async (db: Db, id: string): Promise<StoredJob> => ({
  id,
  journal: await readJournal(db, id),
  passes: await passRows(db, id),
});

/** What is known of a job's merge now. What git said for the `last` issue stands. */
export async function mergeReceipt(
  services: ProjectServices,
  id: string,
  last: MergeReceipt | undefined,
): Promise<Undated<MergeReceipt>> {
  const { db, project } = services;
  // The state is read first, so that a receipt which is final has all of the journal.
  const state = await readJob(db, id);
  const stored = await storedJob(db, id);
  const merge = landingIn(stored.journal);
  if (!state || !merge) throw new Error(`Job ${id} has no merge.`);
  const all = (await jobsOfCard(db, project.name, state.card)).reverse();
  const others = all.slice(
    0,
    all.findIndex((it) => it.id === id),
  );
  const job = { ...stored, merge, earlier: await Promise.all(others.map((it) => storedJob(db, it.id))) };
  const { commit } = merge.landing;

  async function fromGit(): Promise<Pick<MergeReceipt, "roots"> & Pick<MergeReceipt["merge"], "git">> {
    const repository = await ancestryWith(services, [commit]);
    return { roots: await repository.roots(commit), git: await readLanded(services.mirror, repository, job) };
  }
  const { roots, git } = last ? { roots: last.roots, git: last.merge.git } : await fromGit();
  const secrets = await knownSecrets({ ...services, job: { id } });
  // A check may be named after the branch, which is named after the ticket.
  const clean = (name: string): string => redact(name, secrets).replaceAll(state.branch, "[branch]");
  const { before, production } = placesOf(stored.journal);
  return {
    project: project.name,
    roots,
    final: state.activity.outcome !== undefined,
    merge: mergeRecord(job, git, clean),
    environments: sightingsIn(untilRollback(stored.journal, merge.seq), commit, [...before, ...production]),
  };
}

/** What a job's receipt says of its merge, or will say. It needs no key, so a lost one holds no release. */
export async function mergeOf(services: ProjectServices, id: string): Promise<MergeRecord> {
  const stored = await readReceipt(services.db, { merge: id });
  const payload = stored && parseJson(Buffer.from(stored.envelope.payload, "base64").toString());
  const issued = statementSchema.safeParse(payload).data?.predicate;
  return (issued && "merge" in issued ? issued : await mergeReceipt(services, id, undefined)).merge;
}
