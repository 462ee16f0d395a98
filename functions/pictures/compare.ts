import { screens } from "../../core/contracts/boxes/pictures.ts";
import type { PreviewFindings } from "../../core/contracts/jobs/evidence.ts";
import type { PageView, PageVisit, Showing } from "../../core/contracts/pages.ts";
import { judgePage, type Pair } from "../../core/policy/pages/verdict.ts";
import type { Db } from "../../db/connect.ts";
import { readKeptFile } from "../../db/jobs/kept-files.ts";
import { keepPictureList } from "../../db/jobs/pictures.ts";
import type { EffectContext } from "../effects/handler.ts";
import { decode } from "./bitmap.ts";
import { changedAreas } from "./difference.ts";

async function differenceOf(
  db: Db,
  before: PageVisit | undefined,
  after: PageVisit,
): Promise<Pair["difference"]> {
  const same = { changed: false, areas: [] };
  if (!before?.picture || !after.picture) return same;
  const [old, now] = [
    await readKeptFile(db, before.picture.file),
    await readKeptFile(db, after.picture.file),
  ];
  if (!old || !now) throw new Error("A picture is gone before it was compared.");
  if (Buffer.compare(old.data, now.data) === 0) return same;
  const cut = before.picture.cut && after.picture.cut;
  const areas = changedAreas(
    await decode(old.data),
    await decode(now.data),
    screens[after.screen].scale,
    cut,
  );
  return { changed: areas.length > 0, areas };
}

/** Compares the head's pages with the base's, and keeps the result for the card and the reviewer. */
export async function comparePages(
  { db, job, open }: EffectContext,
  base: Showing | null,
  head: Showing,
): Promise<PreviewFindings> {
  const lack = (base?.problem ?? base?.untaken)?.split("\n")[0]?.replace(/[.:]$/, "");
  const whyNoBase = `on ${job.baseBranch} ${lack ?? "none was taken"}`;
  const pages: PageView[] = [];
  const faults: string[] = [];
  for (const path of new Set(head.visits.map((visit) => visit.path))) {
    const pairs: Pair[] = [];
    for (const after of head.visits.filter((visit) => visit.path === path)) {
      const before = base?.visits.find((visit) => visit.path === path && visit.screen === after.screen);
      pairs.push({ before, after, difference: await differenceOf(db, before, after) });
    }
    const { page, fault } = judgePage(path, pairs, whyNoBase);
    pages.push(page);
    if (fault) faults.push(fault);
  }
  const pathsIn = (...states: PageView["state"][]): string[] =>
    pages.filter(({ state }) => states.includes(state)).map(({ path }) => path);
  return {
    key: open.key,
    problem: head.problem,
    untaken: head.untaken ?? base?.untaken ?? null,
    faults,
    pages: new Set(job.pin.manifest.preview?.pages).size,
    changed: pathsIn("changed", "new"),
    doubtful: pathsIn("uncompared", "failing"),
    errors: pages.reduce((sum, { state, errors }) => sum + (state === "uncompared" ? 0 : errors.length), 0),
    list: pages.length > 0 ? await keepPictureList(db, { jobId: job.id, key: open.key }, pages) : null,
  };
}
