import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "./waiting.ts";

test.for([
  [TypeError, (card) => card.job.status],
  [ReferenceError, new Function("return undeclared")],
  [SyntaxError, () => JSON.parse("{")],
  [RangeError, () => new Date(Number.NaN).toISOString()],
])("eventually stops at the first %o", async ([kind, mistake]) => {
  let looks = 0;
  await expect(eventually(async () => ++looks > 1 || mistake({ job: null }))).rejects.toThrow(kind);
  expect(looks).toBe(1);
});

test("eventually goes on after a connection that is cut before or within the reply", async () => {
  const replies = [
    (response) => response.destroy(),
    (response) => response.write("half", () => response.destroy()),
    (response) => response.end("whole"),
  ];
  const server = createServer((_, response) => replies.shift()(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const read = async () => (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
  expect(await eventually(read)).toBe("whole");
});

test("eventually goes on after any other error, and throws the last one at its time limit", async () => {
  let looks = 0;
  expect(await eventually(() => ++looks === 3 || Promise.reject(new Error("Not yet")))).toBe(true);
  await expect(eventually(() => Promise.reject(new Error("Never")), 0)).rejects.toThrow("Never");
});
