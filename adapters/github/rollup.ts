import { z } from "zod";
import type { ReportedCheck } from "../../core/policy/merging/checks.ts";
import { nullOn } from "../github-style/refusals.ts";
import type { Rest } from "../github-style/rest.ts";
import { graphql } from "./connection.ts";

// A fine-grained token may not list check runs, but it may read the one state that GitHub makes of them all.
// Asking for the rollup's `contexts` as well would have the query refused.

export const rollupName = "all checks on GitHub";

const ROLLUP = `query ($owner: String!, $name: String!, $commit: GitObjectID!) {
  repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit { statusCheckRollup { state } } } }
}`;

const rollupShape = z.object({
  repository: z.object({
    object: z.object({ statusCheckRollup: z.object({ state: z.string() }).nullable() }).nullable(),
  }),
});

const states: Partial<Record<string, ReportedCheck["state"]>> = {
  SUCCESS: "passed",
  PENDING: "pending",
  EXPECTED: "pending",
};

/** One check that stands for all of a commit's, or none if it has none. Null if GitHub does not say. */
export async function rollupOf(rest: Rest, commit: string): Promise<ReportedCheck[] | null> {
  const reply = await graphql(rest, ROLLUP, { commit }, rollupShape).catch(nullOn(403, 404));
  if (!reply?.repository.object) return null;
  const rollup = reply.repository.object.statusCheckRollup;
  return rollup ? [{ name: rollupName, state: states[rollup.state] ?? "failed", log: null }] : [];
}
