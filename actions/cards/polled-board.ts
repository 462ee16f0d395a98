import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { isHostKind } from "../../core/formats/repository-address.ts";
import { findCard } from "../../db/board/cards.ts";
import type { Db } from "../../db/connect.ts";
import { readProject } from "../../db/projects/projects.ts";
import { readPoll, requestPoll } from "../../db/providers/polls.ts";

// Boards are read from Postgres alone, so open panels cost the tracker nothing.

const PATIENCE_MS = 3000;

/** A board that could not be read is not an empty one. */
export async function refuseUnreadBoard(db: Db, name: string): Promise<void> {
  const problem = isHostKind((await readProject(db, name)).tracker) && (await readPoll(db, name))?.problem;
  if (problem) throw new Refusal("unavailable", `The board of ${name} could not be read.`, problem);
}

/** An issue that was opened a moment ago has no card until the next poll, which this brings forward. */
export async function awaitIssue(db: Db, { name, tracker }: Project, card: number): Promise<void> {
  if (!isHostKind(tracker) || (await findCard(db, name, card))) return;
  await refuseUnreadBoard(db, name);
  await requestPoll(db, name);
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline && !(await findCard(db, name, card))) await sleep(100);
}
