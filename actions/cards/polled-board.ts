import pRetry from "p-retry";
import { polledParts } from "../../adapters/project-ports.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { findCard, readCard } from "../../db/board/cards.ts";
import { pollProblem, requestPoll } from "../../db/providers/polls.ts";
import type { Call } from "../action.ts";

// Boards are read from Postgres alone, so open panels cost the tracker nothing.

/** A board that could not be read is not an empty one. */
export async function refuseUnreadBoard({ db, portsOf }: Call, project: Project): Promise<void> {
  const problem = polledParts(portsOf, project).issues && (await pollProblem(db, project.name));
  if (problem) throw new Refusal("unavailable", `The board of ${project.name} could not be read.`, problem);
}

/** An issue that was opened a moment ago has no card until the next poll. This asks for one, and waits three seconds. */
export async function awaitIssue(call: Call, project: Project, card: number): Promise<void> {
  const { db, portsOf } = call;
  if (!polledParts(portsOf, project).issues || (await findCard(db, project.name, card))) return;
  await refuseUnreadBoard(call, project);
  await requestPoll(db, project.name);
  await pRetry(() => readCard(db, project.name, card), { retries: 30, factor: 1, minTimeout: 100 });
}
