import { lineSplitter } from "../../adapters/lines.ts";
import type { Ending, OutputStream } from "../../core/contracts/boxes/box.ts";
import type { LogTag, TaggedText } from "../../core/contracts/jobs/log.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { inert, storable } from "../../core/formats/text.ts";
import { isSignOfBox } from "../../core/policy/gates/box-causes.ts";
import { lineRedactor, redact } from "../../core/policy/secrets/secrets.ts";
import type { Output } from "../../core/ports/box.ts";

const TAIL_LINES = 12;
const TAIL_LINE_UNITS = 240;

export interface OutputHooks {
  /** Sees each line of standard output, and gives what to show for it. By default that is the line. */
  stdout?(line: string): string | null;
  /** Takes the place of `stdout`, and also tells what kind of thing each text is. */
  entries?(line: string): TaggedText[];
  /** Like `stdout`, for standard error. */
  stderr?(line: string): string | null;
  /** Gets each line that is fit to store and show. */
  line?(stream: OutputStream, line: string, tag: LogTag): void;
  /** Awaited after each chunk. */
  chunk?(): Promise<void>;
}

export interface Ran {
  ending: Ending;
  ms?: number;
  /** The last lines that it showed. Before them may be an earlier line that says what the box lacks. */
  tail: string;
}

/** Reads a command to its end. Whole lines are redacted, so a secret split across chunks is too. */
export async function readOutput(
  output: AsyncIterable<Output>,
  secrets: string[],
  hooks: OutputHooks,
): Promise<Ran> {
  const streamOf = () => ({ splitter: lineSplitter(), redactLine: lineRedactor(secrets) });
  const streams = { setup: streamOf(), stdout: streamOf(), stderr: streamOf() };
  const tail: string[] = [];
  const signs: Partial<Record<OutputStream, string>> = {};

  function entriesOf(stream: OutputStream, raw: string): TaggedText[] {
    if (stream === "stdout" && hooks.entries) return hooks.entries(redact(raw, secrets));
    const hook = stream === "setup" ? undefined : hooks[stream];
    const text = hook ? hook(redact(raw, secrets)) : raw;
    return text === null ? [] : [{ kind: "output", text }];
  }

  function show(stream: OutputStream, raw: string): void {
    for (const entry of entriesOf(stream, raw)) {
      // Escapes go first, since one could break up a secret.
      for (const part of inert(entry.text).split("\n")) {
        const line = storable(streams[stream].redactLine(part));
        hooks.line?.(stream, line, entry);
        if (line.trim() === "") continue;
        const short = line.slice(0, TAIL_LINE_UNITS);
        if (tail.push(short) > TAIL_LINES) tail.shift();
        // An agent's own output is not searched: it only quotes what its commands printed.
        if ((stream === "setup" || !hooks.entries) && isSignOfBox(short)) signs[stream] ??= short;
      }
    }
  }

  for await (const item of output) {
    if ("ending" in item) {
      for (const stream of ["setup", "stdout", "stderr"] as const) {
        for (const line of streams[stream].splitter.end()) show(stream, line);
      }
      const sign = item.ending.end === "setup_failed" ? signs.setup : (signs.stdout ?? signs.stderr);
      if (sign && !tail.includes(sign)) tail.unshift(sign, "…");
      return { ...item, tail: tail.join("\n") };
    }
    for (const line of streams[item.stream].splitter.push(item.data)) show(item.stream, line);
    await hooks.chunk?.();
  }
  throw new Refusal(
    "unavailable",
    "The sandbox stopped answering in mid-command.",
    "Check that it is running.",
  );
}
