import fc from "fast-check";
import { expect, test } from "vitest";
import { limits } from "../../core/contracts/limits.ts";
import { LogWriter } from "../../functions/boxes/log-writer.ts";
import { readOutput } from "../../functions/boxes/output.ts";

async function* printed(chunks) {
  for (const data of chunks) yield { stream: "stdout", data };
  yield { ending: { end: "exited", code: 0 } };
}

async function stored(chunks, { secrets = [], already = 0 } = {}) {
  const rows = [];
  const log = new LogWriter(
    async (pieces) => void rows.push(...pieces.map(({ text }) => text)),
    new Map([["stdout", already]]),
  );
  await readOutput(printed(chunks), secrets, {
    line: (stream, line) => log.add(stream, line),
    chunk: () => log.keepUp(),
  });
  await log.finish();
  return rows;
}

test("wherever the chunks end and a watcher restarts, the log is the same and holds no secret", async () => {
  const bytes = Buffer.from("één 🐝\r\nkey my-\u001b[1msecret-value\u001b[0m.\nnul \u0000 last");
  const whole = "één 🐝\nkey [redacted].\nnul  last\n";
  const property = fc.asyncProperty(
    fc.uniqueArray(fc.nat(bytes.length)),
    fc.nat(whole.length),
    async (cuts, already) => {
      const ends = [...cuts.sort((a, b) => a - b), bytes.length];
      const chunks = ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
      expect((await stored(chunks, { secrets: ["my-secret-value"], already })).join("")).toBe(
        whole.slice(already),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a flood with a 20 MB line is stored as its head and tail, with each cut marked", async () => {
  function* flood() {
    yield Buffer.from("the first line\n");
    const [words, lines] = [
      Buffer.from("word ".repeat(200_000)),
      Buffer.from(`${"line ".repeat(199)}\n`.repeat(1000)),
    ];
    for (let megabytes = 0; megabytes < 80; megabytes++) yield megabytes < 20 ? words : lines;
    yield Buffer.from("the last line\n");
  }
  const text = (await stored(flood())).join("");
  expect(Buffer.byteLength(text)).toBeLessThan(limits.logBytes);
  expect([text.slice(0, 15), text.slice(-14)]).toEqual(["the first line\n", "the last line\n"]);
  expect(text.match(/\[… \d+ [^\]]*\]/g)).toEqual([
    expect.stringContaining("of this line were cut"),
    expect.stringContaining("were cut here"),
  ]);
});

test("no row ends inside a character", async () => {
  const rows = await stored([Buffer.from(`a${"🐝".repeat(70_000)}\n`)]);
  expect(rows.length).toBeGreaterThan(1);
  expect(rows.every((row) => row.isWellFormed())).toBe(true);
});
