import type { PassEnd, PassReader, PassReport } from "../../core/ports/harness.ts";
import { type EventOf, parseEvent } from "./claude-code-events.ts";
import { transcribe } from "./claude-code-transcript.ts";
import { answerFrom, head } from "./excerpts.ts";

/** What the CLI's own fields say about a failed request. Prose is never consulted. */
interface ApiFailure {
  error: string | null;
  status: number | null;
}

const apiFailures: readonly {
  end: "unauthorized" | "limited" | "outage";
  errors: readonly string[];
  hasStatus: (status: number | null) => boolean;
}[] = [
  {
    end: "unauthorized",
    errors: ["authentication_failed", "billing_error"],
    hasStatus: (status) => status === 401 || status === 402 || status === 403,
  },
  { end: "outage", errors: [], hasStatus: (status) => status === 408 || (status ?? 0) >= 500 },
  { end: "limited", errors: ["rate_limit"], hasStatus: (status) => status === 429 },
  { end: "outage", errors: ["server_error", "overloaded"], hasStatus: () => false },
];

const overBudget = ["error_max_turns", "error_max_budget_usd"];
const longestReason = 1000;

export class ClaudeCodeReader implements PassReader {
  private result: EventOf<"result"> | null = null;
  /** The latest request's failure. Any later answer from the model clears it. */
  private failure: ApiFailure | null = null;
  private resetsAt: number | null = null;
  private lastText = "";
  private lastMessageId: string | null = null;
  private turnsSeen = 0;

  read(line: string): string | null {
    const event = parseEvent(line);
    switch (event.type) {
      case "system":
        return this.system(event);
      case "assistant":
        return this.assistant(event);
      case "user":
        return transcribe(event.message.content.filter((block) => block?.type === "tool_result"));
      case "rate_limit_event": {
        const { status, resetsAt } = event.rate_limit_info;
        this.resetsAt = status === "rejected" && resetsAt !== null ? Math.round(resetsAt * 1000) : null;
        return null;
      }
      case "result":
        this.result = event;
        return head(event.errors.join("\n"), longestReason) || null;
      case "not_json":
        return line.startsWith("{") ? "[an event that was cut short]" : head(line, longestReason) || null;
      case "other":
        return null;
    }
  }

  concluded(): boolean {
    return this.result !== null;
  }

  report(exitCode: number | null): PassReport {
    const { result } = this;
    const structured = result?.structured_output == null ? null : JSON.stringify(result.structured_output);
    // After a failure, `result` holds the CLI's complaint instead of the agent's words.
    const finalText = (result?.is_error ? null : result?.result) ?? this.lastText;
    return {
      ...(result ? this.endWith(result) : this.endWithoutResult(exitCode)),
      answer: answerFrom(structured ?? finalText),
      costUsd: result?.total_cost_usd ?? null,
      turns: result?.num_turns ?? (this.turnsSeen || null),
    };
  }

  private system({ subtype, model, error, error_status: status, attempt }: EventOf<"system">): string | null {
    if (subtype === "init") return model && `Model: ${model}`;
    if (subtype !== "api_retry") return null;
    // No status means that the service never answered.
    this.failure = { error: status === null ? "server_error" : error, status };
    return `The model request failed (${status ?? "no answer"}). Retry ${attempt ?? 1} follows.`;
  }

  private assistant({ message, error }: EventOf<"assistant">): string | null {
    this.failure = error === null ? null : { error, status: null };
    if (error === null) {
      // Each block of one model answer comes as an event of its own.
      if (message.id === null || message.id !== this.lastMessageId) this.turnsSeen++;
      this.lastMessageId = message.id;
      const text = message.content.findLast((block) => block?.type === "text");
      if (text) this.lastText = answerFrom(text.text);
    }
    return transcribe(message.content);
  }

  /** The exit code says nothing more: a CLI that lingers after its result is killed. */
  private endWith(result: EventOf<"result">): PassEnd {
    const { is_error, subtype, terminal_reason: terminal, api_error_status: status } = result;
    // `subtype` is "success" for a failed request too.
    if (!is_error && (terminal ?? "completed") === "completed") return { end: "finished" };
    const said = is_error ? result.errors.join("\n") || result.result : null;
    const reason = head(said || `Claude Code stopped early (${terminal ?? subtype}).`, longestReason);
    if (overBudget.includes(subtype ?? "")) return { end: "over_budget", reason };
    return this.endAfter({ error: this.failure?.error ?? null, status }, reason);
  }

  /** Exit 0 without a result is no success: the CLI does that when it is interrupted. */
  private endWithoutResult(exitCode: number | null): PassEnd {
    const ended = exitCode === null ? "was stopped" : `exited with ${exitCode}`;
    const reason = `Claude Code ${ended} before it gave a result.`;
    if (this.failure === null) return { end: "unfinished", reason };
    const cause = this.failure.status ?? this.failure.error;
    return this.endAfter(this.failure, `${reason} Its last model request had failed (${cause}).`);
  }

  private endAfter({ error, status }: ApiFailure, reason: string): PassEnd {
    const known = apiFailures.find(
      ({ errors, hasStatus }) => errors.includes(error ?? "") || hasStatus(status),
    );
    const end = known?.end ?? "unfinished";
    return end === "limited" ? { end, reason, resetsAt: this.resetsAt } : { end, reason };
  }
}
