import { StringDecoder } from "node:string_decoder";

const MAX_LINE = 4 * 1024 * 1024;
/** A secret that straddles the cut can no longer be recognised, so the word at the cut goes too. */
const LAST_WORD_MAX = 8192;

interface LineSplitter {
  /** The lines that this chunk completes. */
  push(chunk: Uint8Array): string[];
  /** What came after the last line break. */
  end(): string[];
}

function cut(line: string, dropped: number): string {
  const edge = line.slice(-LAST_WORD_MAX);
  const kept = line.slice(0, line.length - edge.length + edge.lastIndexOf(" ") + 1);
  return `${kept}[… ${dropped + line.length - kept.length} characters of this line were cut]`;
}

/** Whether a line from `lineSplitter` lacks its end. */
export const wasCut = (line: string): boolean =>
  line.length >= MAX_LINE - LAST_WORD_MAX && line.endsWith(" characters of this line were cut]");

/** Splits UTF-8 into lines in bounded memory. The result does not depend on where the chunks end. */
export function lineSplitter(): LineSplitter {
  const decoder = new StringDecoder("utf8");
  let line = "";
  let dropped = 0;

  function add(text: string): void {
    const room = MAX_LINE - line.length;
    line += text.length > room ? text.slice(0, room) : text;
    dropped += Math.max(0, text.length - room);
  }

  function take(): string {
    const whole = dropped > 0 ? cut(line, dropped) : line;
    line = "";
    dropped = 0;
    return whole.endsWith("\r") ? whole.slice(0, -1) : whole;
  }

  return {
    push(chunk) {
      const parts = decoder.write(chunk).split("\n");
      const rest = parts.pop() ?? "";
      const lines = parts.map((part) => {
        add(part);
        return take();
      });
      add(rest);
      return lines;
    },
    end() {
      add(decoder.end());
      return line === "" ? [] : [take()];
    },
  };
}

export async function eachLine(
  chunks: AsyncIterable<Uint8Array>,
  visit: (line: string) => void,
): Promise<void> {
  const splitter = lineSplitter();
  for await (const chunk of chunks) splitter.push(chunk).forEach(visit);
  splitter.end().forEach(visit);
}
