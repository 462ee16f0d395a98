import { expect, test } from "vitest";
import { forClassicBuilder } from "../../core/formats/dockerfile/classic.ts";

const settingsOf = async () => ({ variables: new Map(), user: "", folder: "/", shell: ["sh", "-c"] });
const request = { args: {}, target: null, env: {}, platform: "linux/amd64", filesImage: "files", settingsOf };
const rewritten = async (text) => (await forClassicBuilder(text, request)).text;

test("a stage's name in quotes is not taken for an image", async () => {
  expect(await rewritten('FROM x AS tools\nFROM y\nCOPY --from="tools" /a /a')).toContain(
    "FROM x AS stage-0\nFROM y AS stage-1\nCOPY --from=stage-0 /a /a",
  );
});

test("a heredoc's name may begin with a digit, and a shift stays a shift", async () => {
  expect(await rewritten("FROM x\nRUN echo $((1 << 2))\nRUN <<1ST\nmake\n1ST")).toContain(
    'RUN echo $((1 << 2))\nRUN ["sh","-c","make\\n"]',
  );
});
