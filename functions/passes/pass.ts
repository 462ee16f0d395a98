import type { z } from "zod";
import type { BoxSpec, Command } from "../../core/contracts/boxes/box.ts";
import type { PassResult } from "../../core/contracts/jobs/effect.ts";
import type { PassOwner } from "../../core/contracts/jobs/pass.ts";
import type { ModelUsage } from "../../core/contracts/spending/gateway.ts";
import type { PassRequest, Role } from "../../core/ports/harness.ts";
import type { Watch } from "../boxes/command.ts";
import type { Ran } from "../boxes/output.ts";
import type { PassReading } from "./reading.ts";

/**
 * One run of an agent, as its owner describes it. `launchPass` and `followPass` do the rest in the same way for a job
 * and for an exchange.
 */
export interface Pass {
  owner: PassOwner;
  /** Unique among the owner's passes. */
  key: number;
  box: string;
  role: Role;
  startedAt: number;
  /** The owner has recorded its launch. */
  launched: boolean;
  /** It goes on in the box of an interrupted pass. */
  reusesBox?: boolean;
  maxTurns: number;
  maxCostUsd: number | null;
  /** A later pass with the same digest goes on with this one's conversation. Null if none may. */
  taskDigest: string | null;
  /**
   * It may stand between two passes of another conversation, and its work is dropped unless it finishes. So its own
   * conversation is kept only when a person interrupts it or is asked.
   */
  interlude?: boolean;
  /** Called only when the pass is about to start. */
  order(): Promise<Order>;
  /** Reads the agent's output, through `readCommand`. A job also stores it as a log. */
  read(watch: Watch, reading: PassReading): Promise<Ran>;
  /** Says that the pass has reached `maxCostUsd`. */
  overspent(usage: ModelUsage[]): string;
  /** What the owner keeps of the agent's last words, which are redacted. After a question, the conversation is kept. */
  interpret?(answer: string, result: PassResult, secrets: string[]): Partial<PassResult>;
  /** Gets exactly what the agent is about to be told. */
  keepPrompt?(prompt: string): Promise<void>;
  showProgress?(text: string | null): Promise<void>;
  /** It may run commands and write, although it has no `changes` and so nothing is kept. */
  runsCommands?: boolean;
  /** Only a pass with this has its work kept. */
  changes?: {
    /** Saves them while it runs, in case its box is lost. */
    checkpoint(): Promise<void>;
    /** `answer` is the agent's last words, if it finished. */
    commit(result: PassResult, answer?: string): Promise<PassResult>;
  };
}

/** What the agent is asked, and where. */
export interface Order extends Pick<Command, "timeoutMs" | "silenceMs"> {
  /** For a new conversation. */
  prompt: string;
  /** For one that goes on. */
  resuming?: {
    /** While this stays the same, a conversation need not be given the prompt again. */
    gist: unknown;
    /** The last entry of the thread that the prompt covers. */
    heard: number;
    /** What people have written after that entry, or nothing. */
    news(heard: number): string;
  };
  answerSchema?: z.ZodType;
  /** Oldest first. No two have one name. */
  attachments?: { name: string; mime: string; data: Uint8Array }[];
  setUp?: PassRequest["setUp"];
  spec: BoxSpec;
}

export const neverRan = { head: null, costUsd: 0, turns: 0 };
