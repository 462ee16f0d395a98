import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { commitAll } from "../package/checkout.ts";

/** Plays every role. As the implementer it writes a file that says who it was in its box. */
const agent = String.raw`
const { readFileSync, mkdirSync, writeFileSync } = require("node:fs");
const prompt = readFileSync(0, "utf8");
const role = process.env.BEEVERFORGE_ROLE;
if (role === "size") console.log(JSON.stringify({ verdict: "fit", plan: "Write the note." }));
else if (role === "review") {
  const criteria = [{ passed: true, reason: "It is there." }];
  console.log(JSON.stringify({ verdict: "approve", summary: "Scripted.", criteria }));
} else {
  mkdirSync("notes", { recursive: true });
  writeFileSync("notes/" + /note-\w+/.exec(prompt)[0], "written by user " + process.getuid());
}
`;

export const ticket = "Add a note.\n\n## Acceptance criteria\n\n- The note is there.\n";

/** A repository that belongs to this user, and that nobody else may enter. */
export function createShop(dir, uid, more = {}) {
  const files = {
    ".beeverforge/project.yaml": `validate:\n  test: node --check agent.cjs\n${more.manifest ?? ""}`,
    "agent.cjs": agent,
    ...more.files,
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  commitAll(dir);
  execFileSync("chown", ["-R", `${uid}:${uid}`, dir]);
  execFileSync("chmod", ["700", dir]);
}

export const notOwnedBy = (dir, uid) =>
  execFileSync("find", [dir, "!", "-uid", String(uid), "-o", "!", "-gid", String(uid)], { encoding: "utf8" });
