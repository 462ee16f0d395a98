import type { TaggedText } from "../../core/contracts/jobs/log.ts";
import { parseJson } from "../../core/formats/json.ts";
import type { PassEnd, PassReader, PassReport, PassTerms } from "../../core/ports/harness.ts";
import type { AgentEvent, AgentStream, Failure } from "./events.ts";
import { answerFrom, head } from "./excerpts.ts";
import { failure } from "./failures.ts";
import { transcribe } from "./transcript.ts";
import { UsageTally } from "./usage.ts";

/** For a longer wait the factory stops the pass, so that it can free the job's slot. */
const longestRetryWaitMs = 60_000;
/** This much time is allowed for a retry whose delay the CLI does not give, and for the answer after it. */
const unknownRetryWaitMs = 120_000;
const keptErrorLines = 5;
const longestErrorLine = 1000;

type EventOf<Type> = Extract<AgentEvent, { type: Type }>;

/** Reads any agent CLI, through its stream of events. */
export class EventReader implements PassReader {
  private result: EventOf<"result"> | null = null;
  /** The latest request's failure. Any later output from the model clears it. */
  private retry: EventOf<"retry"> | null = null;
  private sessionId: string | null;
  private lastText = "";
  private turns = 0;
  private subagentTurns = 0;
  private hasUnseenTurns = false;
  private readonly usage: UsageTally;
  private readonly errorLines: string[] = [];

  constructor(
    private readonly stream: AgentStream,
    private readonly terms?: PassTerms,
  ) {
    this.sessionId = terms?.resume?.id ?? null;
    this.usage = new UsageTally(terms?.resume?.counted);
  }

  read(line: string): string | null {
    const texts = this.readEntries(line).map(({ text }) => text);
    return texts.join("\n") || null;
  }

  readEntries(line: string): TaggedText[] {
    const value = parseJson(line);
    const text = line.startsWith("{") ? "[an event that was cut short]" : line;
    const events: AgentEvent[] = value === undefined ? [{ type: "notice", text }] : this.stream.decode(value);
    for (const event of events) this.take(event);
    return transcribe(events);
  }

  readError(line: string): string | null {
    if (!this.stream.echoesTools) return line;
    if (line.trim() && this.errorLines.push(head(line, longestErrorLine)) > keptErrorLines)
      this.errorLines.shift();
    return null;
  }

  patienceMs(): number | null {
    if (this.result) return null;
    if (this.overBudget()) return 0;
    if (!this.retry) return null;
    const { waitMs, failure } = this.retry;
    if (waitMs === null) return failure.end === "limited" ? unknownRetryWaitMs : null;
    return waitMs > longestRetryWaitMs ? 0 : null;
  }

  concluded(): boolean {
    return this.result !== null;
  }

  report(exitCode: number | null): PassReport {
    const { result, sessionId: id, usage } = this;
    const { costUsd, tokens } = usage.used;
    return {
      // If there is a result, the exit code is ignored, since a CLI that lingers after its result is killed.
      ...(result?.outcome ?? this.endWithoutResult(exitCode)),
      answer: answerFrom(result?.answer ?? this.lastText),
      costUsd,
      turns:
        this.subagentTurns > 0 ? this.turns + this.subagentTurns : (result?.turns ?? (this.turns || null)),
      ...(this.hasUnseenTurns && { hasUnseenTurns: true }),
      ...(tokens && { tokens }),
      ...(id !== null && { session: { id, paths: this.stream.sessionPaths, counted: usage.counted } }),
    };
  }

  private take(event: AgentEvent): void {
    if (event.type === "turn" || event.type === "text" || event.type === "tool_call") this.retry = null;
    if (event.type === "session") this.sessionId = event.id;
    else if (event.type === "turn" && event.subagent) this.subagentTurns++;
    else if (event.type === "turn") this.turns++;
    else if (event.type === "unseen_turns") this.hasUnseenTurns = true;
    else if (event.type === "text") this.lastText = answerFrom(event.text);
    else if (event.type === "usage") this.usage.add(event);
    else if (event.type === "retry") this.retry = event;
    else if (event.type === "result") this.result = event;
  }

  private overBudget(): Failure | null {
    if (!this.terms) return null;
    const { maxTurns, maxCostUsd } = this.terms;
    const { name, enforces } = this.stream;
    const { costUsd } = this.usage.used;
    if ((!enforces.turns || this.subagentTurns > 0) && this.turns + this.subagentTurns > maxTurns)
      return failure("over_budget", `${name} went past the ${maxTurns} turns that were left.`);
    if (!enforces.cost && costUsd !== null && maxCostUsd !== null && costUsd > maxCostUsd)
      return failure("over_budget", `${name} went past the $${maxCostUsd.toFixed(2)} that was left.`);
    return null;
  }

  /** Exit 0 without a result is no success: Claude Code does that when it is interrupted. */
  private endWithoutResult(exitCode: number | null): PassEnd {
    const given = exitCode === null ? null : this.stream.endAt?.(exitCode, this.errorLines);
    const known = given ?? this.overBudget() ?? this.retry?.failure;
    if (known) return known;
    const ended = exitCode === null ? "was stopped" : `exited with ${exitCode}`;
    const reason = `${this.stream.name} ${ended} before it gave a result.`;
    return { end: "unfinished", reason: [reason, ...(exitCode ? this.errorLines : [])].join("\n") };
  }
}
