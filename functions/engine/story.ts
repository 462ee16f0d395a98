import type { Finished } from "../../core/contracts/jobs/effect.ts";
import type { Creation, Fact, JournalEntry } from "../../core/contracts/jobs/fact.ts";
import { summarize } from "../../core/formats/summaries.ts";

// What a job's facts come to in the dashboard. That has no sign-in, so each word is fixed, or is the name of a gate or an environment.

/** How far a run has told its job's journal. `effect` is the name of the last one that was started. */
export interface Cursor {
  seq: number;
  effect: string;
  /** The job was stopped or taken over, so an effect that was cut short has not failed. */
  stopped?: true;
}

/** A step's name and result. */
export interface Told {
  name: string;
  result: string;
}

export const ANSWER_STEP = "answer";

/** The results that make a step red. */
export const isRedResult = (result: string): boolean => result === "failed" || result === "refused";

export const launchStep = (effect: string): string => `start ${effect}`;

function resultOf(fact: Finished, { stopped }: Cursor): string {
  const verdict = fact.kind === "pass" ? fact.result.sizing?.verdict : undefined;
  if (verdict && verdict !== "fit") return verdict;
  if (fact.kind === "pass" && fact.result.end === "interrupted") return stopped ? "stopped" : "interrupted";
  if (fact.kind === "pass" && fact.result.report?.question) return "question";
  return summarize(fact).ok ? "passed" : stopped ? "stopped" : "failed";
}

function toldOf(fact: Creation | Fact, cursor: Cursor): Told | null {
  const { effect } = cursor;
  switch (fact.type) {
    case "launched":
      return { name: launchStep(effect), result: "started" };
    case "finished":
      return { name: effect, result: resultOf(fact, cursor) };
    case "failed":
      return { name: effect, result: "failed" };
    case "abandoned":
      return { name: effect, result: "stopped" };
    case "answered":
      return { name: ANSWER_STEP, result: fact.answer.option };
    case "answer_refused":
      return { name: ANSWER_STEP, result: "refused" };
    case "told":
      return { name: "news", result: fact.what === "edit" ? "ticket edited" : "message" };
    case "created":
    case "started":
    case "granted":
    case "queued":
    case "forecast":
    case "elapsed":
      return null;
    default:
      return { name: "news", result: fact.type.replace("_", " ") };
  }
}

/**
 * Tells the facts after `from`. A step gets the result of the first that is worth telling, if that has the step's own
 * name. `untold` names the step for the next one.
 */
export function tell(
  step: string,
  from: Cursor,
  journal: JournalEntry[],
): { result?: string; cursor: Cursor; untold?: string } {
  let [cursor, result] = [from, undefined as string | undefined];
  for (const { seq, fact } of journal) {
    const told = toldOf(fact, cursor);
    if (told && (result || told.name !== step)) return { result, cursor, untold: told.name };
    result ??= told?.result;
    cursor = {
      ...cursor,
      seq,
      ...(fact.type === "started" && { effect: fact.name }),
      ...((fact.type === "stopped" || fact.type === "taken") && { stopped: true }),
      ...(fact.type === "answered" && { stopped: undefined }),
    };
  }
  return { result, cursor };
}
