import type { PassEnd, Tokens } from "../../ports/harness.ts";
import type { Ticket } from "../card.ts";
import type { LoadedManifest, Manifest, PlanApproval, Preview } from "../projects/manifest.ts";
import type { NotedProposal } from "../releases/production.ts";
import type { Via } from "../thread.ts";
import type {
  Change,
  ForgeView,
  GateRun,
  PlannedGate,
  PreviewFindings,
  RedCheck,
  Release,
  Reversal,
} from "./evidence.ts";
import type { ChangeRecord } from "./job.ts";
import type { FollowUp } from "./pass.ts";
import type { Combined, Forecast } from "./queue.ts";
import type { Report, ReviewVerdict, Sizing } from "./verdicts.ts";

export interface Conflict {
  /** The parents of the resolving commit, and the base and `seenTip` that the job has with it. */
  parents: string[];
  base: string;
  seenTip: string | null;
  /** A merge commit with the conflict markers left in. */
  marked: string;
  /** `marked` is how far the agent had got when it asked a question. */
  begun?: true;
  paths: string[];
  /** Those of the paths where git had to take one side whole: binary files, and deleted ones. */
  unmarked: string[];
}

/** What a pass is for. */
export type PassTask =
  /** An adjustment acts on what is new in the thread. */
  | { role: "size" | "plan" | "review" | "implement" | "adjust" }
  /** A repair carries what is wrong, since a `resume` clears the evidence that it came from. */
  | { role: "repair"; reason: "gates"; red: GateRun[] }
  | { role: "repair"; reason: "review" | "suppressions" | "secrets" | "ci"; findings: string[] }
  | { role: "conflict"; conflict: Conflict };

/** Why a command in a box has no result of its own. */
export type BoxTrouble = { end: "lost" } | { end: "box_failed" | "base_red"; reason: string };

/** A person had it ended. With `boxKept`, the next pass can go on in the same box. */
interface Interrupted {
  end: "interrupted";
  boxKept?: true;
}

export type PassResult = (PassEnd | BoxTrouble | Interrupted) & {
  /** The commit of what the pass changed. */
  head: string | null;
  /** Of a pass that left conflict markers: the commit of how far it got. */
  draft?: string;
  costUsd: number | null;
  turns: number;
  tokens?: Tokens;
  /** Where `costUsd` is null, the part of it that is known. */
  knownUsd?: number;
  /** Some of the cost is for a model without a price. */
  estimated?: boolean;
  followUp?: FollowUp;
  /** The vendor gave a limit, and no time at which it ends. */
  untimed?: boolean;
  /** What the agent made and the commit lacks, each as a path with the reason. Both lists replace the job's. */
  leftOut?: string[];
  /** Files in the commit that git would have ignored, had the agent not added them by force. */
  forced?: string[];
  /** Files that the agent added to git just as `setup` had left them, and that the commit lacks. */
  staged?: string[];
  /** So much was left out that a person is asked before any more is spent. */
  incomplete?: boolean;
  sizing?: Sizing;
  plan?: string;
  review?: ReviewVerdict;
  report?: Report;
};

export interface Landing {
  commit: string;
  /** Whether it has the very tree of the job's head. */
  sameTree: boolean;
  /** Somebody had changed the job's branch before it landed. */
  byPerson?: boolean;
}

export interface NotReached {
  end: "not_reached";
  reason: string;
  /** Where a rollback would go. It has `failed` only if every earlier release has. */
  lastGood: (Release & { failed?: boolean }) | null;
  /** The version that the rollback would get. */
  rollbackAs?: string;
}

export interface Pin extends LoadedManifest {
  baseBranch: string;
  /** As in `Job`. */
  onSideBranch?: true;
}

/** A `preview` that was taken out is null, since a stored fact cannot hold undefined. */
export type NewRules = Partial<Omit<Manifest, "preview">> & { preview?: Preview | null };

/** A person's pull request, as its job first finds it. */
export interface FoundPull {
  url: string;
  tip: string;
  /** The newest commit of the base branch that `tip` contains. */
  fork: string;
  /** Who wrote the last of the messages that are still open, if any is. */
  open: { person: string | null; via: Via } | null;
}

/** A person's pull request is not, or no longer, the factory's to look after. */
interface Withdrawn {
  end: "withdrawn";
  reason: string;
}

/** What a reading of a person's pull request adds. */
interface PullReading {
  baseTip: string;
  /** The unpushed work built on commits that people have taken away, so it was dropped. */
  dropped: boolean;
}

/** For each kind of effect: what it is given, and what it reports. */
interface Effects {
  pin: {
    given: object;
    result:
      | {
          end: "pinned";
          pin: Pin;
          base: string;
          /** The job's own. Older facts lack it. */
          branch?: string;
          criteria: string[];
          ticketHash: string;
          /** What the ticket's front matter says. */
          planApproval?: PlanApproval;
          unproven?: string;
          found?: FoundPull;
        }
      | Withdrawn
      | { end: "invalid"; reason: string }
      /** The ticket names a branch that cannot be a base. */
      | { end: "no_base"; reason: string }
      /** The job's base branch is no longer the one that it should have. `gone` says that it was deleted. */
      | { end: "other_base"; branch: string; gone: boolean; byTicket?: boolean }
      | { end: "doubted"; reason: string; ticketHash: string };
  };
  pass: {
    given: {
      box: string;
      task: PassTask;
      commit: string;
      /** The parents of the resulting commit. */
      parents: string[];
      maxTurns: number;
      maxCostUsd: number | null;
      /** The key of the interrupted pass in whose box this one goes on. `commit` is then the one that the box began with. */
      after?: number;
    };
    result: PassResult;
  };
  split: { given: { children: Ticket[]; toTodo: boolean }; result: { cards: number[] } };
  inspect: { given: object; result: Change };
  gate: {
    given: {
      box: string;
      commit: string;
      gate: PlannedGate;
      /** The `parallel` gates that are still to come. They start now, and each later effect only follows its own. */
      beside?: { box: string; gate: PlannedGate }[];
      /** For a run that tells whose fault a red gate is, proves the box, or lets the base judge a green change. */
      of?: "again" | "base" | "proof" | "base_tests" | "baseline";
      /** On a proof's last gate: the key that is proved unless this one holds it back. */
      proves?: string;
      /** Whether the hosts that it reaches are noted. */
      learns?: boolean;
      /** With `proves`: the hosts that the proof's earlier gates have reached. */
      reached?: string[];
    };
    result:
      | BoxTrouble
      | ({ end: "ran" | "setup_failed" } & Pick<
          GateRun,
          "status" | "detail" | "outOfMemory" | "blockedHosts" | "reached" | "ranMs" | "tests" | "lostTests"
        >);
  };
  inventory: {
    given: { box: string; of: "base" | "head"; command: string };
    result: BoxTrouble | { end: "listed"; missing: string[] } | { end: "unreadable" };
  };
  probe: {
    /** `more` says that other `test` gates are still to be tried, in another box. */
    given: { box: string; gates: PlannedGate[]; more?: boolean };
    result: BoxTrouble | { end: "ran"; failsOnBase: boolean; inconclusive?: boolean };
  };
  preview: {
    given: { box: string; of: "base" | "head"; clock: number; before: number | null };
    result:
      | { end: "lost" }
      /** Of the base. `lack` says why some pictures are missing. */
      | { end: "shown"; file: number; lack: string | null }
      | { end: "judged"; findings: PreviewFindings };
  };
  combine: { given: { on: Forecast }; result: Combined };
  sync: {
    given: { withBase: boolean };
    result:
      | {
          end: "synced";
          base: string;
          byPerson: boolean;
          forge: ForgeView;
          /** The keys of the manifest that judge a change, as `base` has them, if the job has to be judged anew. */
          rules?: NewRules;
          pull?: PullReading;
        }
      | {
          end: "conflict";
          conflict: Conflict;
          head: string;
          seenTip: string | null;
          byPerson?: boolean;
          /** `base` is the one that `head` has. */
          pull?: PullReading & { base: string };
        }
      | Withdrawn
      | { end: "retargeted"; baseBranch: string }
      | { end: "merged"; landing: Landing }
      | { end: "closed" };
  };
  publish: {
    given: { commit: string; lease: string | null; holds: string[] };
    result: /** `added` says that commits went into a person's pull request. */
      | { end: "published"; number: number; url: string | null; added?: boolean }
      | { end: "branch_moved" }
      | { end: "refused"; reason: string };
  };
  ci_logs: { given: { red: RedCheck[] }; result: { logs: { name: string; text: string | null }[] } };
  merge: {
    given: { commit: string; base: string };
    result:
      | { end: "merged"; landing: Landing }
      | { end: "moved" | "queued" }
      | { end: "refused"; reason: string };
  };
  observe: {
    given: {
      /** A stage of the chain, or the workflow of `post_merge_deploy`. */
      target: { environment: string; production: boolean } | { workflow: string };
      commit: string;
      timeoutMs: number;
      /** For a rollback: only this very commit counts, and only deployments after this time. */
      exactSince: number | null;
    };
    result: { end: "reached"; confirmed: boolean } | NotReached;
  };
  propose: {
    given: { commit: string };
    result: ({ end: "proposed" } & NotedProposal) | { end: "delivered"; release: Release };
  };
  tag: {
    given: { commit: string; version: string | null; person: string; rollbackOf: string | null };
    result:
      | { end: "tagged" | "delivered"; release: Release }
      | { end: "stale_version" | "refused"; reason: string };
  };
  /** Creates the card that undoes this job's change. */
  request_revert: { given: { reversal: Reversal }; result: { card: number } };
  revert: {
    given: { reversal: Reversal };
    result: { end: "reverted"; head: string } | { end: "conflict"; reason: string };
  };
  /** Takes over the unmerged work of the card's earlier job. */
  adopt: {
    given: { job: string };
    /** `from` is the base branch that the work was made for, if this job has another. */
    result: { head: string; base: string; from?: string } & Pick<
      ChangeRecord,
      "report" | "leftOut" | "forced" | "staged" | "unmarkedConflicts"
    >;
  };
  /** Pushes the work as it is, for a person to go on with. */
  hand_over: {
    given: { commit: string; lease: string | null };
    result:
      | { end: "pushed" | "branch_moved" }
      | { end: "secrets"; secrets: string[] }
      | { end: "refused"; reason: string };
  };
  /** `landing` is a merge that somebody made by hand, and that the job had not seen. */
  clean_up: { given: { discard: boolean }; result: { landing?: Landing } };
}

export type EffectKind = keyof Effects;
/** `ahead` is the round of the checks ahead of the job's turn, for an effect that is part of them. */
export type EffectOf<K extends EffectKind> = { kind: K; name: string; ahead?: number } & Effects[K]["given"];
export type ResultOf<K extends EffectKind> = Effects[K]["result"];
export type Effect = { [K in EffectKind]: EffectOf<K> }[EffectKind];
export type Finished = { [K in EffectKind]: { kind: K; result: ResultOf<K> } }[EffectKind];
