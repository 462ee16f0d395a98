// The demo's agent. No model is behind it: it plays back script.mjs.

import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { script } from "./script.mjs";

const role = process.env.BEEVERFORGE_ROLE;
const prompt = await text(process.stdin);
const ticket = script.find(({ title }) => prompt.includes(`\n# ${title}\n`));
console.log("[scripted agent] This is a script, not a model.");

function write(files) {
  for (const [path, content] of Object.entries(files)) {
    writeFileSync(path, typeof content === "function" ? content(readFileSync(path, "utf8")) : content);
    console.log(`[scripted agent] Wrote ${path}`);
  }
}

if (role === "size") {
  const plan = `(Scripted.) ${ticket?.plan ?? "The script does not know this ticket, and will only note that in NOTES.md."}`;
  console.log(JSON.stringify({ verdict: "fit", plan }));
} else if (role === "review") {
  const count = Number(/each of the (\d+) numbered criteria/.exec(prompt)?.[1]);
  const criteria = Array.from({ length: count }, () => ({
    passed: Boolean(ticket),
    reason: "Scripted: nothing was read.",
  }));
  const summary = ticket
    ? "(Scripted.) The script approves its own tickets."
    : "(Scripted.) The script cannot build this ticket.";
  console.log(JSON.stringify({ verdict: ticket ? "approve" : "reject", summary, criteria }));
} else if (role === "tech_lead" || role === "product") {
  const text =
    "(Scripted.) The demo has no model. With one, this is its answer, from the code and the records.";
  console.log(JSON.stringify({ happened: text, why: "Nothing was read.", answer: text, message: text }));
} else if (
  role === "implement" &&
  ticket?.question &&
  !Object.keys(ticket.question.files).every(existsSync)
) {
  write(ticket.question.files);
  console.log(JSON.stringify({ question: ticket.question.text }));
} else if (ticket?.[role]) {
  write(ticket[role]);
  const summary = `(Scripted.) Wrote ${Object.keys(ticket[role]).join(" and ")}.`;
  console.log(JSON.stringify(ticket.report ?? { summary }));
} else {
  appendFileSync(
    "NOTES.md",
    `- The script has nothing for this ${role} pass. A real agent would do the work here.\n`,
  );
  console.log("[scripted agent] Wrote NOTES.md");
}
