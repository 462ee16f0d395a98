import type { AgentEvent } from "./events.ts";
import { head } from "./excerpts.ts";

const longestCall = 300;
const longestResult = 600;
const longestNotice = 1000;
const mostResultLines = 6;

/** The input that says what a tool call is about, whichever of these the tool has first. */
const tellingInputs = [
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
  const telling = tellingInputs.map((key) => input[key]).find((value) => typeof value === "string");
  // The indentation puts spaces into the JSON, and with them places to cut.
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

function describe(event: AgentEvent): string | null {
  switch (event.type) {
    case "text":
      return event.text.trim();
    case "tool_call":
      return describeCall(event.name, event.input);
    case "tool_result":
      return describeResult(event.text, event.failed);
    case "notice":
      return head(event.text, longestNotice);
    case "retry":
      return `A model request failed: ${event.failure.reason}`;
    case "result":
      return event.outcome.end === "finished" ? null : event.outcome.reason;
    default:
      return null;
  }
}

/** What people read: the agent's text, a line per tool call, the start of each result, and failures. */
export function transcribe(events: readonly AgentEvent[]): string | null {
  return events.map(describe).filter(Boolean).join("\n") || null;
}
