import type { BoxFile, BoxSpec, Command } from "../contracts/boxes/box.ts";
import type { TaggedText } from "../contracts/jobs/log.ts";
import type { ModelApi, Protocol } from "../contracts/spending/gateway.ts";

/** These work beside the jobs, and nothing that they write is kept. */
const advisingRoles = ["tech_lead", "product", "redraft"] as const;
export type AdvisingRole = (typeof advisingRoles)[number];

export const roles = [
  "size",
  "plan",
  "implement",
  "repair",
  "adjust",
  "conflict",
  "review",
  ...advisingRoles,
] as const;
export type Role = (typeof roles)[number];

/** No token is in two of these. `output` includes reasoning. */
export interface Tokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** Null is unknown. */
export interface Usage {
  costUsd: number | null;
  tokens: Tokens | null;
}

/** An agent's conversation, which a later pass of the same harness and role can go on with. */
export interface Session {
  id: string;
  /** The files and folders that hold it, relative to the box's HOME. Some may not exist. */
  paths: string[];
  /** The CLI's running totals for it. They are taken off what it reports next, so that nothing counts twice. */
  counted: Usage;
}

/** `url` and `token` may use `gatewayStandIns`. */
export type McpServer =
  /** A shell line, run in the box and spoken to over stdio. */
  | { name: string; command: string }
  /** The gateway's address for the server (streamable HTTP), and the pass's token, for `Authorization: Bearer`. */
  | { name: string; url: string; token: string };

export interface PassRequest {
  role: Role;
  prompt: string;
  readOnly: boolean;
  /** The JSON Schema of the answer, for roles that give a verdict. The prompt describes it too. */
  answerSchema: Record<string, unknown> | null;
  maxTurns: number;
  maxCostUsd: number | null;
  /** The one that was found among the harness's `credentials`. */
  credential: { name: string; value: string } | null;
  /** Its files have to be in the box already. The prompt is then its next message. */
  resume?: Session;
  /** Names are lower-case letters, digits and hyphens. */
  mcpServers?: McpServer[];
  /** A folder of the box, outside the workspace, that the agent has to be able to read. It may be empty. */
  attachments?: string;
  /** They belong to the prompt. `path` is where the box has each one. */
  images?: { path: string; mime: string; base64: string }[];
  /** What the base branch has in the harness's `setUpFolders`, and the paths there that are past the limits. */
  setUp?: { files: BoxFile[]; leftOut: string[] };
}

export type PassEnd =
  | { end: "finished" }
  /** Crashed, timed out, or was stopped. What it did so far is kept. */
  | { end: "unfinished"; reason: string }
  /** Reached `maxTurns` or `maxCostUsd`. */
  | { end: "over_budget"; reason: string }
  /** The vendor refused the credential, or it has no credit. */
  | { end: "unauthorized"; reason: string }
  /** A usage or rate limit. `resetsAt` is in epoch milliseconds, where the vendor gave a time. */
  | { end: "limited"; reason: string; resetsAt: number | null }
  /** The model's service failed or could not be reached. */
  | { end: "outage"; reason: string };

export type PassReport = PassEnd & {
  /** The agent's final text, or its structured answer as JSON. At most 1 MB. */
  answer: string;
  /** Null when unknown. */
  costUsd: number | null;
  turns: number | null;
  /** `turns` lacks the requests of subagents, so the gateway's count of requests holds. */
  hasUnseenTurns?: boolean;
  tokens?: Tokens;
  session?: Session;
};

/** What a reader has to know of the request. */
export type PassTerms = Pick<PassRequest, "maxTurns" | "maxCostUsd" | "resume">;

/** Reads one pass's standard output, in bounded memory. The same lines always give the same results. */
export interface PassReader {
  /** Takes one line without its line break. Returns what people should read for it, if anything. */
  read(line: string): string | null;
  /** Called in place of `read`, where the reader can tell the agent's messages from its tool calls. */
  readEntries?(line: string): TaggedText[];
  /** Like `read`, for standard error, which is otherwise shown as it is. */
  readError?(line: string): string | null;
  /**
   * How long to wait for the next event before ending the pass, or null for as long as any pass may be
   * silent. It is how a pass is stopped whose CLI keeps to no budget, or sleeps on a long Retry-After.
   */
  patienceMs?(): number | null;
  /** True once the agent has given its result, even if its process goes on. */
  concluded(): boolean;
  /** `exitCode` is null if the process was ended from outside. */
  report(exitCode: number | null): PassReport;
}

/** What the credentials that a project gives its agent mean for the way to the model. */
export type ModelRoute =
  /** The name of one that takes the CLI around the gateway. */
  | { around: string }
  /** Those in `taken` stay out of the box, and the gateway applies them as `headers` and `url`. */
  | { taken: string[]; headers: Record<string, string>; url?: string };

/** How to run one agent CLI and understand it. It does no I/O itself. */
export interface Harness {
  readonly tools: BoxSpec["tools"];
  /** Paths of a repository that the CLI would run, and cannot be told to ignore. */
  readonly hidden?: BoxSpec["hidden"];
  /** The folders of a repository from which the CLI takes skills and subagents. */
  readonly setUpFolders?: readonly string[];
  /** Names of credentials that it can work with, in order of preference. Empty if it needs none. */
  readonly credentials: readonly string[];
  /**
   * Where its CLI would send its requests. A harness that says so runs behind the gateway: it is made again with
   * the gateway as its `modelUrl`, and its credential's value is the pass's token.
   */
  readonly api?: ModelApi;
  /** Where a kind of key belongs to another address or model, the harness is made again with these for its pass. */
  settingsFor?(key: string): Partial<Pick<HarnessSettings, "model" | "modelUrl">> | null;
  route?(env: Record<string, string>): ModelRoute;
  launch(request: PassRequest): Pick<Command, "argv" | "stdin" | "env" | "files">;
  reader(terms?: PassTerms): PassReader;
}

export interface HarnessSettings {
  command: string | null;
  model: string | null;
  modelUrl: string | null;
  /** What the `command` harness speaks to its model, if it is to go through the gateway. */
  modelApi?: Protocol | null;
}
