import { short } from "../contracts/card.ts";
import type { Finished, PassResult } from "../contracts/jobs/effect.ts";
import type { Combined } from "../contracts/jobs/queue.ts";
import { describeFindings, isSound } from "../policy/pages/findings.ts";

interface Summary {
  ok: boolean;
  text: string;
}

const ok = (text = ""): Summary => ({ ok: true, text });
const bad = (text: string): Summary => ({ ok: false, text });
const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

function ofPass({ end, head, sizing, review, report }: PassResult): Summary {
  if (end === "interrupted") return ok(head ? `interrupted, and committed ${short(head)}` : "interrupted");
  if (report?.question)
    return ok(head ? `asked a question, and committed ${short(head)}` : "asked a question");
  if (review) return { ok: review.verdict === "approve", text: `verdict: ${review.verdict}` };
  if (sizing) return ok(`verdict: ${sizing.verdict}`);
  return ok(head ? `committed ${short(head)}` : "");
}

const combinations: Record<Combined["end"], string> = {
  combined: "merges cleanly with the cards ahead",
  conflict: "conflicts with a card ahead, so the gates wait for its turn",
  other_rules: "a card ahead changes the gates or their box, so they wait until it has merged",
};

/** An effect's result in a few words. */
export function summarize(finished: Finished): Summary {
  if (finished.kind === "combine") return ok(combinations[finished.result.end]);
  const { result, kind } = finished;
  if ("reason" in result) return bad(result.reason.split("\n")[0] ?? "");
  if ("end" in result && result.end === "lost") return bad("its process was lost");
  if ("findings" in result) return { ok: isSound(result.findings), text: describeFindings(result.findings) };
  // A base that does not run is no fault of the change.
  if ("lack" in result) return ok(result.lack?.split("\n")[0] ?? "pictures taken");
  if ("landing" in result && result.landing) return ok(`landed as ${short(result.landing.commit)}`);
  if ("release" in result)
    return ok(`${result.end === "tagged" ? "tagged" : "already in"} ${result.release.tag}`);
  if ("status" in result)
    return result.status === "passed" ? ok("passed") : bad(result.detail.split("\n")[0] ?? "");
  if ("conflict" in result) return bad(`conflicts in ${count(result.conflict.paths.length, "file")}`);
  if ("forge" in result) return ok(`head is ${short(result.forge.head)}`);
  if ("gone" in result) return bad(`the base branch would now be ${result.branch}`);
  if ("baseBranch" in result) return ok(`the pull request now aims at ${result.baseBranch}`);
  if ("pin" in result) return ok(`${result.pin.baseBranch} at ${short(result.base)}`);
  if ("number" in result) return ok(`pull request ${result.number}`);
  if ("version" in result) return ok(`version ${result.version}`);
  if ("confirmed" in result) return ok(result.confirmed ? "reached" : "healthy, version unconfirmed");
  if ("failsOnBase" in result)
    return { ok: result.failsOnBase, text: `they ${result.failsOnBase ? "" : "do not "}fail there` };
  if ("missing" in result) return result.missing.length === 0 ? ok() : bad("tests are missing");
  if (kind === "ci_logs")
    return {
      ok: result.logs.some(({ text }) => text !== null),
      text: result.logs.map(({ name }) => name).join(", "),
    };
  if (kind === "request_revert") return ok(`#${result.card}`);
  if (kind === "adopt") return ok(`head is ${short(result.head)}`);
  if (kind === "hand_over" && result.end === "pushed") return ok("pushed");
  if (kind === "revert") return ok(`committed ${short(result.head)}`);
  if (kind === "merge" && "end" in result && result.end === "queued") return ok("the forge has queued it");
  if (kind === "pass") return ofPass(result);
  if (kind === "inspect") return ok(`${count(result.files, "file")}, ${count(result.lines, "line")}`);
  if (kind === "split") return ok(result.cards.map((card) => `#${card}`).join(", "));
  return "end" in result ? bad(String(result.end).replace("_", " ")) : ok();
}
