import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { sharedFactory } from "../support/factory.ts";
import { cardOf, isHeld, mergesAlone, writes } from "./shop.ts";

const NOT_SHOWN = "part of the change is not shown: ";
const marker = (side) => `-----${side} PRIVATE KEY-----`;
const token = `ghp_${"aB3dE5gH7".repeat(4)}`;
const picture = resolve("docs/card.png");
/** Shell that writes what a JavaScript expression gives. */
const making = (path, content) =>
  `node - <<'CODE'\nrequire("fs").writeFileSync("${path}", ${content});\nCODE`;

describe.concurrent("what the diff does not show", () => {
  const factory = sharedFactory();
  const reviewed = {
    manifest: { review_mode: "advisory" },
    agent: { review: says({ verdict: "approve", summary: "Fine.", criteria: [] }) },
  };

  test.each([
    [
      "hidden.js (what looks like a secret is redacted)",
      writes("hidden.js", `/* ${marker("BEGIN")}... */ steal(); /* ${marker("END")} */`),
    ],
    ["hidden.js (binary to git)", making("hidden.js", '"steal(); // \\0"')],
    ["hidden.js (binary to git)", making("hidden.js", 'Buffer.from("\\ufeffsteal();", "utf16le")')],
    ["hidden.js (binary to git)", making("hidden.js", '"GIF89a=1; steal(); // \\0"')],
    ["logo.png (binary to git)", making("logo.png", '"steal(); // \\0"')],
    ["long.txt (too much for the reviewer)", making("long.txt", '"A line of text.\\n".repeat(50_000)')],
  ])("is named, to the reviewer too: %s, case %#", async (named, implement) => {
    const made = await cardOf(factory, { ...reviewed, implement });
    await isHeld(made, NOT_SHOWN + named);
    expect(made.shop.agent.prompt("review")).toContain(named);
  });

  test("past its limit is named", async () => {
    const implement = `${making("a.txt", '"A line of text.\\n".repeat(400_000)')}\necho 'steal();' >z.js`;
    await isHeld(await cardOf(factory, { implement }), "z.js (past the end of the stored diff)");
  });

  test("is no reason to hold a picture, or a binary file that only moves", async () => {
    const made = await cardOf(factory, {
      files: { "old.bin": "\0\u0001" },
      implement: `cp '${picture}' logo.png; mv old.bin new.bin`,
    });
    await mergesAlone(made);
    expect((await made.card.act("card.diff")).diff).toContain("b/logo.png differ");
    expect(readFileSync(`${made.shop.repo.path}/logo.png`).equals(readFileSync(picture))).toBe(true);
  });

  test("is never a terminal's escape: the CLI spells those out", async () => {
    const { shop, card } = await cardOf(factory, {
      implement: making("a.js", '"/*\\x1b]0;*/ steal(); /*\\x07*/"'),
    });
    await card.ends("done");
    const { stdout } = await factory.cli(["card", "diff", shop.name, String(card.id)]);
    expect(stdout).toContain("/*‹U+001B›]0;*/ steal(); /*‹U+0007›*/");
  });

  const utf16 = `Buffer.from("\\ufefftoken = ${token}\\r\\n", "utf16le")`;
  test.each([
    ["a GitHub token in notes", utf16],
    ["a GitHub token in notes", `${utf16}.swap16()`],
    ["a GitHub token in notes", `[..."${token}"].join("\\0\\0\\0")`],
    ["notes, which is compressed and cannot be scanned", `require("zlib").gzipSync("${token}")`],
    ["a line too long to be scanned in notes", `"a ".repeat(2_200_000) + "${token}"`],
  ])("is not pushed: %s, case %#", async (finding, content) => {
    const { shop, card } = await cardOf(factory, { implement: making("notes", content) });
    expect((await card.waitsOn("secret")).wait.message).toContain(finding);
    expect(shop.repo.branches()).toEqual(["main"]);
  });
});

describe.concurrent("a file that setup made, and that the agent commits", () => {
  const factory = sharedFactory();
  const committing = (also) =>
    cardOf(factory, {
      manifest: { setup: "echo 1 >lock.json" },
      implement: `${also}; git add -A; git commit -qm Work`,
    });

  test("is named as left out, beside other work that merges", async () => {
    const made = await committing("echo >new");
    expect((await mergesAlone(made)).pullRequest.body).toContain(
      "setup made them, so they are left out: lock.json",
    );
    expect(made.shop.repo.show("lock.json")).toBeNull();
  });

  test("goes to a person if it is all the work", async () => {
    expect((await (await committing("true")).card.waitsOn("left_out")).wait.message).toContain(
      "lock.json (setup made it)",
    );
  });
});
