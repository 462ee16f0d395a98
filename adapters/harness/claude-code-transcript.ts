import type { Block } from "./claude-code-events.ts";
import { head } from "./excerpts.ts";

const longestCall = 300;
const longestResult = 600;
const mostResultLines = 6;

/** The input that says what a tool call is about, whichever of these the tool has first. */
const tellingInputs = ["command", "file_path", "notebook_path", "pattern", "url", "query"];

function describeCall(name: string, input: Record<string, unknown>): string {
  const telling = tellingInputs.map((key) => input[key]).find((value) => typeof value === "string");
  // The indentation puts spaces into the JSON, and with them places to cut.
  const about = telling ?? JSON.stringify(input, null, 1);
  return head(`> ${name}: ${about}`, longestCall).replace(/\s+/g, " ");
}

function describeResult({ content, is_error }: Extract<Block, { type: "tool_result" }>): string | null {
  const whole = typeof content === "string" ? content : (content ?? []).map((part) => part?.text).join("\n");
  const text = `${is_error ? "failed: " : ""}${whole.trim()}`;
  if (text === "") return null;
  const lines = head(text, longestResult).split("\n");
  const shown = lines.length > mostResultLines ? [...lines.slice(0, mostResultLines), "[…]"] : lines;
  return shown.map((line) => `  ${line}`).join("\n");
}

function describeBlock(block: Block): string | null {
  if (block.type === "text") return block.text.trim();
  return block.type === "tool_use" ? describeCall(block.name, block.input) : describeResult(block);
}

/** What people read for one message: the agent's text, a line per tool call, and the start of each result. */
export function transcribe(blocks: readonly (Block | null)[]): string | null {
  const parts = blocks.map((block) => block && describeBlock(block));
  return parts.filter(Boolean).join("\n") || null;
}
