import type { ArtifactRun } from "../../contracts/artifacts.ts";
import { limits } from "../../contracts/limits.ts";

/**
 * The keys of the runs that lose their files, so that a job stays within its limits. Runs on other commits go before
 * those on `head`, green ones before red ones, and old ones before new ones. The newest stays.
 */
export function runsToDrop(runs: ArtifactRun[], head: string): number[] {
  const worth = ({ commit, passed }: ArtifactRun): number => (commit === head ? 2 : 0) + (passed ? 0 : 1);
  const bytesOf = ({ files }: ArtifactRun): number => files.reduce((sum, { size }) => sum + size, 0);
  let bytes = runs.reduce((sum, run) => sum + bytesOf(run), 0);
  let count = runs.reduce((sum, run) => sum + run.files.length, 0);
  const earlier = runs.toSorted((a, b) => a.key - b.key).slice(0, -1);
  const keys: number[] = [];
  for (const run of earlier.sort((a, b) => worth(a) - worth(b))) {
    if (bytes <= limits.jobArtifactBytes && count <= limits.jobArtifacts) break;
    keys.push(run.key);
    bytes -= bytesOf(run);
    count -= run.files.length;
  }
  return keys;
}
