import type { JournalEntry } from "../contracts/jobs/fact.ts";
import type { Sighting } from "../contracts/receipts.ts";
import { chainOf } from "../policy/releases/chain.ts";
import { pinIn, stepsOf } from "./journal.ts";
import { isoTime } from "./occasion.ts";

/** The workflow and the environments that a job watches after its merge, by the names of their steps. */
export function placesOf(journal: JournalEntry[]): { before: string[]; production: string[] } {
  const { manifest, onSideBranch } = pinIn(journal).pin;
  if (onSideBranch) return { before: [], production: [] };
  const { before, production } = chainOf(manifest);
  const workflow = manifest.post_merge_deploy?.workflow;
  return {
    before: [...(workflow ? [`workflow ${workflow}`] : []), ...before],
    production: production === null ? [] : [production],
  };
}

/** Each watch for `commit` among these facts, in order, and then the `expected` places that none of them was for. */
export function sightingsIn(journal: JournalEntry[], commit: string, expected: string[]): Sighting[] {
  const seen = stepsOf(journal, "observe").map(
    ({ name, at, result }): Sighting => ({
      name: name.replace(/^observe: /, ""),
      commit,
      result: result.end !== "reached" ? "not_reached" : result.confirmed ? "running" : "healthy",
      at: isoTime(at),
    }),
  );
  const unseen = expected.filter((name) => !seen.some((it) => it.name === name));
  return [...seen, ...unseen.map((name): Sighting => ({ name, commit, result: "not_seen", at: null }))];
}

/** The facts that are about one commit's way: those after `seq`, up to the job's next rollback. */
export function untilRollback(journal: JournalEntry[], seq: number): JournalEntry[] {
  const next = stepsOf(journal, "tag").find(
    ({ key, name, result }) => key > seq && name === "tag rollback" && "release" in result,
  );
  return journal.filter((entry) => entry.seq > seq && entry.seq < (next?.key ?? Infinity));
}
