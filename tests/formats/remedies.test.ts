import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { remedyParts } from "../../app/src/ui/remedy-parts.ts";
import { commandNeeds } from "../../core/formats/command-needs.ts";
import { fieldsAdvice, parseInput } from "../../core/formats/input.ts";

const shown = (text, where) =>
  remedyParts(text, where)
    .map((part) =>
      typeof part === "string" ? part : part.href ? `[${part.label}](${part.href})` : part.label,
    )
    .join("");

/** These have no place in the panel, are flags of other programs, or answer only what the CLI sends. */
const WITHOUT_PLACE =
  /^(beeverforge (up|price|login|sign-in-link|person password-link)\b|--(unshallow|object-format|all|version|input|output|mount|commit)\b)/;
/** What looks like a remedy in these is read on a forge, by a shell or by another program. */
const READ_ELSEWHERE = [
  "core/formats/answer-command.ts",
  "core/formats/pulls/parts.ts",
  "adapters/seal.ts",
  "actions/http/openapi.ts",
  "core/inference/python.ts",
];

test("every command and flag that a remedy in the source names has a place in the panel", () => {
  const folders = ["actions", "adapters", "core", "db", "functions", "roles", "sandbox"];
  const files = execFileSync("git", ["ls-files", ...folders.map((it) => `${it}/*.ts`)], { encoding: "utf8" })
    .trim()
    .split("\n");
  const left = [];
  let places = 0;
  for (const file of files.filter((it) => !READ_ELSEWHERE.includes(it))) {
    const lines = readFileSync(file, "utf8").split("\n");
    for (const line of lines.filter((it) => /beeverforge | --/.test(it) && !/^\s*(\/\/|\/?\*)/.test(it))) {
      const text = line
        .replace(/\$\{port\}/g, "forge")
        .replace(/person \$\{[^{}]*\} \$/, "person set $")
        .replace(/\$\{[^{}]*\}/g, (it) => (/card\}|\.id\}/.test(it) ? "7" : "X"))
        .replace(/\\n|`/g, " ");
      // A sentence has a capital and ends in a stop or a command, which a line of shell has not.
      if (!/beeverforge |[" ][A-Z][a-z]+ [a-z-].*\.[" ]/.test(text)) continue;
      const parts = remedyParts(text, { project: "X" });
      places += parts.filter((part) => typeof part !== "string").length;
      for (const part of parts.filter((it) => typeof it === "string"))
        for (const [rest] of part.matchAll(/(?<=^|[\s(])(beeverforge [a-z].*|--[a-z]\S*)/g))
          if (!WITHOUT_PLACE.test(rest)) left.push(`${file}: ${rest}`);
    }
  }
  expect(left).toEqual([]);
  expect(places).toBeGreaterThan(60);
});

test.for([
  [
    "Set it with: beeverforge credential set A_KEY",
    "Set it in [Credentials, as A_KEY](/settings/credentials)",
  ],
  ["Check it with beeverforge doctor, then resume.", "Check it in [Doctor](/settings/doctor), then resume."],
  [
    "More: beeverforge project set PROJECT --memory-mb N",
    "More: [“Memory in MB”](/settings?edit=shop&setting=memoryMb)",
  ],
  ["Or add --box process.", "Or choose [“Box: process”](/settings?edit=shop&setting=box)."],
  ["Run this there: git fetch --unshallow", "Run this there: git fetch --unshallow"],
])("the panel shows %s as a place", ([remedy, wanted]) => {
  expect(shown(remedy, { project: "shop" })).toBe(wanted);
});

test("a flag beside its own field is that field's label", () => {
  expect(shown("Add --forge gitea.", { labels: new Map([["forge", "Hosted on"]]) })).toBe(
    "Choose “Hosted on: gitea”.",
  );
});

test.for([
  "docker run --network host --image x",
  "beeverforge project set other --box process",
  "beeverforge project remove shop --yes",
  "beeverforge answer shop 1 merge",
  "It printed: beeverforge project set shop --box process\n\nRepair it, and resume.",
])("quoted text stays as it is: %s", (text) => {
  expect(remedyParts(text, { project: "shop", quotes: true })).toEqual([text]);
});

test.for([
  [z.string().trim().min(1), " ", "It is missing."],
  [z.int(), null, "It is missing."],
  [z.int(), 1.5, "Give a whole number."],
  [z.number().positive(), 0, "Give more than 0."],
  [z.string().max(3), "four", "Use at most 3 characters."],
  [z.enum(["a", "b", "c"]), "d", "Choose a, b or c."],
  [z.union([z.literal("none"), z.number().min(1)]), 0, "Give at least 1."],
  [z.string().regex(/^a/, "Start with a"), "b", "Start with a."],
])("a field is refused in plain words: $2", ([schema, value, message]) => {
  expect(() => parseInput(z.object({ it: schema }), { it: value }, "It", "")).toThrow(
    expect.objectContaining({ hints: { fields: [{ path: "it", message }] } }),
  );
});

test.for([
  [{ size: 1 }, "Correct it, and try again."],
  [{}, "Its fields are: size."],
  [{ size: 64, sise: 64 }, "Its fields are: size."],
])("the fields are listed only where one is missing or unknown: %j", ([given, remedy]) => {
  const schema = z.strictObject({ size: z.int().min(64) });
  expect(() => parseInput(schema, given, "It", fieldsAdvice(["size"]))).toThrow(
    expect.objectContaining({ remedy }),
  );
});

test.for([
  ["exec sh '/opt/my agent.sh'", ["sh", "/opt/my agent.sh"]],
  ["MODE=fast env A=1 aider --yes | tee log", ["aider", "tee"]],
  ["bash -lc 'aider --yes'", ["aider"]],
  ["python3 -m agent", ["python3"]],
  ["cd tools && ./agent", null],
  ['"$TOOLS/agent"', null],
])("the command %s needs %s", ([command, paths]) => {
  expect(
    commandNeeds(command)
      ?.flat()
      .map(({ path }) => path) ?? null,
  ).toEqual(paths);
});
