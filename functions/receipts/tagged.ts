import type { Release } from "../../core/contracts/jobs/evidence.ts";
import type { ReleaseReceipt, Sighting } from "../../core/contracts/receipts.ts";
import type { Rollback } from "../../core/contracts/releases/production.ts";
import { chainOf } from "../../core/policy/releases/chain.ts";
import { isNewer, releasesAmong } from "../../core/policy/releases/versions.ts";
import { answersIn } from "../../core/receipts/answers.ts";
import { before, pinIn } from "../../core/receipts/journal.ts";
import { isoTime } from "../../core/receipts/occasion.ts";
import { placesOf, sightingsIn, untilRollback } from "../../core/receipts/sightings.ts";
import type { Db } from "../../db/connect.ts";
import { readJob, readJournal } from "../../db/jobs/journal.ts";
import type { MadeTag } from "../../db/receipts/occasions.ts";
import { readProduction } from "../../db/releases/productions.ts";
import { readRollback } from "../../db/releases/rollbacks.ts";

/** What the database says of a tag: who approved it, and what the environments showed. */
export interface Tagged
  extends Pick<ReleaseReceipt, "environments" | "final">,
    Pick<ReleaseReceipt["release"], "approvedBy" | "approvedAt"> {
  prefix: string;
  /** The release before it, where the approval names that. */
  from?: Release;
}

async function byJob(db: Db, made: MadeTag, id: string, seq: number): Promise<Tagged> {
  const ended = (await readJob(db, id))?.activity.outcome !== undefined;
  const journal = await readJournal(db, id);
  const earlier = before(journal, seq);
  const option = made.rollback ? "rollback" : "approve";
  const answer = answersIn(earlier).findLast((it) => it.option === option && it.commit === made.commit);
  const places = placesOf(earlier);
  const onTheWay = made.rollback ? [] : sightingsIn(earlier, made.commit, places.before);
  return {
    prefix: pinIn(earlier).pin.manifest.prod_tag_prefix,
    approvedBy: answer?.person ?? null,
    approvedAt: answer?.at ?? null,
    environments: [...onTheWay, ...sightingsIn(untilRollback(journal, seq), made.commit, places.production)],
    final: ended,
  };
}

/** No job watches a project's rollback, so its receipt takes the project's own look at production. */
async function byProject(db: Db, made: MadeTag, id: number): Promise<Tagged> {
  const { project, payload, storedAt } = await readRollback(db, id);
  const { person, version, from }: Rollback = JSON.parse(payload);
  const prefix = made.tag.slice(0, -version.length);
  const seen = await readProduction(db, project);
  const name = seen && chainOf(seen.rules).production;
  const { running, healthy } = seen?.environments.find(({ production }) => production) ?? {};
  const arrived =
    seen?.latestRelease?.tag === made.tag && running?.commit === made.commit && healthy !== false;
  const sighting: Pick<Sighting, "result" | "at"> = arrived
    ? { result: "running", at: isoTime(Date.now()) }
    : { result: "not_seen", at: null };
  const [own, latest] = [made, seen?.latestRelease].map((it) => it && releasesAmong([it], prefix)[0]);
  return {
    prefix,
    from,
    approvedBy: person,
    approvedAt: storedAt.toISOString(),
    environments: name ? [{ name, commit: made.commit, ...sighting }] : [],
    // After a later release, production will not be seen to run this one.
    final: arrived || Boolean(own && latest && isNewer(latest.version, own)),
  };
}

export function readTagged(db: Db, made: MadeTag): Promise<Tagged> {
  const { occasion } = made;
  if ("rollback" in occasion) return byProject(db, made, occasion.rollback);
  return byJob(db, made, occasion.job, occasion.seq);
}
