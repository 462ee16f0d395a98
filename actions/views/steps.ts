import type { Creation, Fact, JournalEntry } from "../../core/contracts/jobs/fact.ts";
import { AHEAD } from "../../core/contracts/jobs/queue.ts";
import type { StageName } from "../../core/contracts/jobs/stages.ts";
import type { StepView } from "../../core/contracts/views.ts";
import { summarize } from "../../core/formats/summaries.ts";
import { iso } from "./card.ts";

/** What a person did, as a step of its own. */
function deedOf(fact: Creation | Fact): Pick<StepView, "name" | "state" | "summary"> | null {
  if (fact.type === "stopped")
    return { name: `${fact.person}: stop`, state: "ok", summary: fact.reason ?? "" };
  if (fact.type === "taken") return { name: `${fact.person}: take over`, state: "ok", summary: "" };
  if (fact.type === "told") {
    const name =
      fact.what === "edit" ? "ticket edited" : `${fact.person}: ${fact.reply ? "reply" : "message"}`;
    return { name, state: "ok", summary: "" };
  }
  if (fact.type === "retried") return { name: "tech-lead: try again", state: "ok", summary: "" };
  if (fact.type === "noticed") return { name: "forge: news", state: "ok", summary: fact.news };
  if (fact.type === "ticket_doubted") return { name: "tracker: edit", state: "failed", summary: fact.reason };
  if (fact.type === "carried")
    return { name: "released with another card", state: "ok", summary: fact.release.tag };
  if (fact.type === "reproposed")
    return { name: "release question updated", state: "ok", summary: `version ${fact.proposal.version}` };
  if (fact.type === "superseded")
    return { name: "rolled back", state: "ok", summary: `the latest release is ${fact.release.tag}` };
  if (fact.type === "reverted") return { name: "reverted", state: "ok", summary: `by ${fact.by}` };
  if (fact.type === "answer_refused") {
    return { name: `${fact.person}: answer refused`, state: "failed", summary: fact.reason };
  }
  if (fact.type !== "answered") return null;
  const { person, option, input } = fact.answer;
  return {
    name: `${person}: ${option}`,
    state: "ok",
    summary: (input.note ?? input.version ?? "").slice(0, 500),
  };
}

/** A journal as the steps that people follow. `prompts` are the keys of those whose prompt is stored. */
export function stepsOf(journal: JournalEntry[], prompts = new Set<number>()): StepView[] {
  const steps = new Map<number, StepView>();
  let stage: StageName = "pick_up";
  for (const { seq: key, fact } of journal) {
    const at = iso(fact.at);
    const blank = {
      key,
      hasLog: false,
      hasPrompt: prompts.has(key),
      costUsd: null,
      estimated: false,
      startedAt: at,
    };
    const deed = deedOf(fact);
    if (deed) steps.set(key, { ...blank, ...deed, stage, endedAt: at });
    if (fact.type === "started") {
      stage = fact.stage;
      steps.set(key, { ...blank, stage, name: fact.name, state: "running", summary: "", endedAt: null });
    }
    const step = "key" in fact ? steps.get(fact.key) : undefined;
    if (!step) continue;
    const end = (ok: boolean, summary: string): StepView =>
      Object.assign(step, { state: ok ? "ok" : "failed", summary, endedAt: at });
    if (fact.type === "launched") {
      const hasLog = step.stage !== "observe" && step.stage !== "promote";
      Object.assign(step, { hasLog, state: "running", summary: "", endedAt: null });
    }
    if (fact.type === "failed") end(false, fact.reason.split("\n")[0] ?? "");
    if (fact.type === "abandoned") {
      if (step.name.endsWith(AHEAD)) end(true, "ended early, since the queue has changed");
      else end(false, "stopped");
    }
    if (fact.type === "finished") {
      const { ok, text } = summarize(fact);
      end(ok, text);
      if ("ranMs" in fact.result && fact.result.ranMs !== undefined)
        step.startedAt = iso(fact.at - fact.result.ranMs);
      if (fact.kind !== "pass") continue;
      step.costUsd = fact.result.costUsd;
      step.estimated = fact.result.estimated ?? false;
    }
  }
  return [...steps.values()];
}
