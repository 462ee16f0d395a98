import type { NewRules } from "./effect.ts";
import type { Change, Validation } from "./evidence.ts";
import type { GatesRecord } from "./job.ts";

/** Ends the name of each step that runs ahead of its job's turn to merge. */
export const AHEAD = " (ahead)";

/** What the base branch will hold once this job, and all that are ahead of it, have merged. */
export interface Forecast {
  job: string;
  card: number;
  /** A commit with that content, among the job's stored work. */
  commit: string;
  tree: string;
  /** A commit that is really on the base branch, and that `commit` contains. Boxes are prepared from it alone. */
  base: string;
}

/** A job's work on top of a forecast. */
export type Combined =
  | ({
      end: "combined";
      commit: string;
      tree: string;
      /** As in `Change`. */
      fingerprint: string;
      /** The rules that the job will take from its base at its turn, if they differ from those that it has. */
      rules?: NewRules;
      /** The commit of `baseTests` in `Change`. */
      baseTestsCommit?: string;
    } & Pick<Change, "components" | "changedTests">)
  /** `other_rules`: a job ahead changes the gates or their box, and those count only once they are on the base branch. */
  | { end: "conflict" | "other_rules" };

/** A waiting job's checks on the content that it expects to have at its turn. They count only if it then has just that. */
export interface Ahead {
  /** The fact that began them. Their effects carry it. */
  round: number;
  on: Forecast;
  combined: Combined | null;
  validation: Validation | null;
  testsOnBase: GatesRecord["testsOnBase"];
  /** Null while they run. After `given_up` the job runs them at its turn, and reports any trouble then. */
  end: "checked" | "given_up" | null;
}

/** All that the scheduler needs to know of a job that has a turn, or is in line for one. */
export interface Place {
  turn: string;
  /** When it joined the line. */
  since: number;
  /** What its checks ahead are built on. */
  assumes: Forecast | null;
  /** What the job behind it should build on. Null if that cannot be known before this one has merged. */
  gives: Forecast | "soon" | null;
}
