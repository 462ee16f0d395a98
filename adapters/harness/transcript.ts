import type { LogKind, TaggedText } from "../../core/contracts/jobs/log.ts";
import type { AgentEvent } from "./events.ts";
import { head } from "./excerpts.ts";

const longestCall = 300;
const longestResult = 600;
const longestNotice = 1000;
const mostResultLines = 6;

/** The first of these inputs that a tool call has is shown as its summary. */
const summaryInputs = [
  "command",
  "file_path",
  "filePath",
  "notebook_path",
  "pattern",
  "path",
  "url",
  "query",
];

function describeCall(name: string, input: Record<string, unknown>): string {
  const telling = summaryInputs.map((key) => input[key]).find((value) => typeof value === "string");
  // The indentation puts spaces into the JSON, so that it can be cut between words.
  const about = telling ?? JSON.stringify(input, null, 1);
  return head(`> ${name}: ${about}`, longestCall).replace(/\s+/g, " ");
}

function describeResult(whole: string, failed: boolean): string | null {
  const text = `${failed ? "failed: " : ""}${whole.trim()}`;
  if (text === "") return null;
  const lines = head(text, longestResult).split("\n");
  const shown = lines.length > mostResultLines ? [...lines.slice(0, mostResultLines), "[…]"] : lines;
  return shown.map((line) => `  ${line}`).join("\n");
}

function describe(event: AgentEvent): [LogKind, string | null] | null {
  switch (event.type) {
    case "text":
      return ["message", event.text.trim()];
    case "tool_call":
      return ["call", describeCall(event.name, event.input)];
    case "tool_result":
      return [event.failed ? "failure" : "result", describeResult(event.text, event.failed)];
    case "notice":
      return ["notice", head(event.text, longestNotice)];
    case "retry":
      return ["error", `A model request failed: ${event.failure.reason}`];
    case "result":
      return event.outcome.end === "finished" ? null : ["error", event.outcome.reason];
    default:
      return null;
  }
}

/** Writes the log that people read: the agent's text, a line per tool call, the start of each result, and failures. */
export function transcribe(events: readonly AgentEvent[]): TaggedText[] {
  return events.flatMap((event) => {
    const [kind, text] = describe(event) ?? [];
    const id = event.type === "tool_call" || event.type === "tool_result" ? event.id : null;
    return kind && text ? { kind, text, call: id ?? undefined } : [];
  });
}
