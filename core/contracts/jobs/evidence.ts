import type { PreviewCheck } from "../pages.ts";
import type { StageName } from "./stages.ts";
import type { ReviewVerdict } from "./verdicts.ts";

/** What a diff amounts to under the pinned manifest. Lists of paths and findings are cut to a few entries. */
export interface Change {
  base: string;
  commit: string;
  files: number;
  lines: number;
  components: string[];
  /** In a person's pull request `components` are those of all of it. These, like all else here, are of the factory's work alone. */
  ownComponents?: string[];
  outsideComponents: string[];
  protectedPaths: string[];
  deletedTests: string[];
  changedTests: number;
  suppressions: string[];
  secrets: string[];
  /** Changed files that decide what the gates run or how, and those that later agents take their rules from. */
  gateFiles?: string[];
  ruleFiles?: string[];
  /** What the diff or the reviewer's prompt does not show, each as a path with the reason. */
  withheld?: string[];
  /** A commit of the new code with the base's tests and settings, and the tests of the base that the change alters. */
  baseTests?: { commit: string; altered: string[] };
  tree?: string;
  /** Stands for all that the checks depend on: the trees of the base and the commit, the rules, and the box's settings. */
  fingerprint?: string;
}

export interface PlannedGate {
  /** A component's gates are named `component/gate`. */
  name: string;
  command: string;
  blocking: boolean;
  /** A `test` gate, of the project or of a component. */
  floor: boolean;
  timeoutMs: number;
  /** For a `parallel` gate, the number that tells its box from the others. The rest share one box. */
  ownBox?: number;
  report?: string[];
  artifacts?: string[];
}

/** What a gate's report says. `failures` has the first few. */
export interface TestResults {
  ran: number;
  failed: number;
  failures: { name: string; message: string }[];
}

export interface GateRun {
  name: string;
  blocking: boolean;
  status: "passed" | "failed" | "missing_program";
  /** The end of its output, or what stopped it. */
  detail: string;
  /** The effect that ran it, which is also where its log is. */
  key: number;
  /** The box's memory limit killed one of its processes. */
  outOfMemory?: boolean;
  /** What its box had asked for in vain, up to its end. */
  blockedHosts?: string[];
  /** Of a proof: the hosts that its box had reached, up to its end. */
  reached?: string[];
  /** How long a `parallel` gate ran. Its effect may have begun only after that. */
  ranMs?: number;
  /** It never ran, since `setup` failed. */
  unrun?: boolean;
  tests?: TestResults;
  /** Of a run on the base: its tests that did not run on the change. */
  lostTests?: { missing: string[]; skipped: string[] };
}

export interface PreviewFindings extends Omit<PreviewCheck, "summary"> {
  /** The kept file that lists the pages with their pictures, if any was visited. */
  list: number | null;
}

/** The preview, run on one commit and on its base. */
export interface PreviewRound {
  commit: string;
  base: string;
  /** Names its boxes. */
  round: number;
  /** The time that the pages of both commits read. */
  clock: number;
  /** The kept file with what the base showed. */
  before: number | null;
  findings: PreviewFindings | null;
}

/** The factory's own findings on one commit, all from fresh boxes. */
export interface Validation {
  commit: string;
  /** They ran ahead of the job's turn, on this other commit with the same tree. */
  ranOn?: string;
  /** Names the round's boxes, so that no round ever gets another's. */
  round: number;
  gates: GateRun[];
  baseInventory: "listed" | "unreadable" | null;
  /** The ids that left `test_inventory`. */
  missingTests: string[] | "unreadable" | null;
  failsOnBase: boolean | null;
  /** In how many boxes the changed tests have run on the base without failing. */
  probed?: number;
  /** After a red gate: the gates up to it once more, and then on the base. Each list has a box of its own. */
  again?: GateRun[];
  onBase?: GateRun[];
  /** After green gates: the gates with the base's tests on the new code, and on the base, for its reports. */
  withBaseTests?: GateRun[];
  baseline?: GateRun[];
  /** Only where the manifest has a `preview`. */
  preview?: PreviewRound;
}

/** `setup` and the gates on the untouched base, before anything is spent. */
export interface Proof {
  /** Stands for all that a prepared base and its gates depend on. */
  key: string;
  round: number;
  gates: GateRun[];
  /** The red gate of the first try, during the second. */
  firstTry: string | null;
  /** The stage that the job goes on with afterwards. */
  before: StageName;
}

export interface Review {
  commit: string;
  /** Null if the reviewer crashed or gave no valid verdict. */
  verdict: ReviewVerdict | null;
}

export interface RedCheck {
  name: string;
  /** What its provider finds the log by, or null if it has none. */
  log: string | null;
}

export interface Checks {
  state: "passed" | "pending" | "failed" | "unreadable";
  message: string;
  /** Of the checks that count: all that have reported, and those that are red, running or yet to appear. */
  reported?: string[];
  red?: RedCheck[];
  running?: string[];
  missing?: string[];
  /** Where none is required, nothing says that the list is complete. This is how long more may take to appear. */
  settleMs?: number;
}

/** The forge as it was last read for `head`. */
export interface ForgeView {
  head: string;
  baseTip: string;
  /** Null while the job's branch is not on the forge. */
  branchTip: string | null;
  /** `merge_policy` at `baseTip`. */
  policyNow: "human" | "auto" | "unreadable";
  checks: Checks;
  changesRequestedBy: string[];
  approvedBy?: string[];
}

export interface Release {
  tag: string;
  commit: string;
}

/** A merged card's change, which is to be undone. */
export interface Reversal {
  card: number;
  commit: string;
  /** The base branch just before it, where that is known. */
  before: string | null;
}
