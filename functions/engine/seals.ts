import { honour } from "../../adapters/seal.ts";
import type { Happening } from "../../core/contracts/jobs/fact.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { mismatchOf } from "../../core/lifecycle/answers.ts";
import type { Db } from "../../db/connect.ts";
import { closeAnswer, liveAnswers, type StoredAnswer, spendSeal } from "../../db/jobs/answers.ts";
import { append, lockJob } from "../../db/jobs/journal.ts";

async function judge(tx: Db, job: Job, stored: StoredAnswer, publicKey: string): Promise<Happening> {
  const refused = (reason: string): Happening => ({ type: "answer_refused", person: stored.person, reason });
  const answer = honour("answer", stored, publicKey);
  if (typeof answer === "string") return refused(answer);
  const reason = mismatchOf(job, answer);
  if (reason) return refused(reason);
  return (await spendSeal(tx, answer.nonce))
    ? { type: "answered", answer }
    : refused("its seal was spent before");
}

/** Spends or refuses the job's oldest live answer, together with the fact that says so. False if it has none. */
export async function takeAnswer(db: Db, jobId: string, publicKey: string): Promise<boolean> {
  if ((await liveAnswers(db, jobId)).length === 0) return false;
  await db.transaction(async (tx) => {
    const job = await lockJob(tx, jobId);
    const [stored] = await liveAnswers(tx, jobId);
    if (!stored) return;
    const happening = await judge(tx, job, stored, publicKey);
    await closeAnswer(tx, stored.id, happening.type === "answered" ? "spent" : "refused");
    await append(tx, job, happening);
  });
  return true;
}
