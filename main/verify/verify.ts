import type { Ancestry } from "../../adapters/git/ancestry.ts";
import { GitFailure } from "../../adapters/git/run.ts";
import { short } from "../../core/contracts/card.ts";
import { MERGE_RECEIPT, type Statement } from "../../core/contracts/receipts.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { commitsNamed, storyOf } from "../../core/receipts/story.ts";
import { isPartial, openClone } from "./clone.ts";
import { Contradiction, checkMerge, checkRelease } from "./history.ts";
import { keysIn } from "./keys.ts";
import { envelopeIn, signedStatement } from "./signature.ts";

interface TextFile {
  name: string;
  text: string;
}

export interface Verified {
  verified: true;
  keyId: string;
  /** What the clone could not confirm, or has otherwise by now. */
  notes: string[];
  story: string;
  statement: Statement;
}

async function compare(clone: Ancestry, { subject, predicateType, predicate }: Statement): Promise<string[]> {
  const { commit } = predicateType === MERGE_RECEIPT ? predicate.merge : predicate.release;
  if (subject[0].digest.gitCommit !== commit) throw new Contradiction("its subject is another commit");
  if (predicateType !== MERGE_RECEIPT) return checkRelease(clone, predicate);
  const notes = await checkMerge(clone, predicate.merge);
  const refs = await clone.lines(["for-each-ref", "--count=1", "--contains", commit]);
  return refs.length > 0 ? notes : [...notes, `No branch or tag of the clone contains ${short(commit)}.`];
}

/** A receipt holds nobody's text, so the clone says what these commits are called. */
async function subjectsOf(clone: Ancestry, commits: string[]): Promise<Map<string, string>> {
  if (commits.length === 0) return new Map();
  const args = ["rev-list", "--no-walk", "--no-commit-header", "--format=%H %s", "--stdin"];
  return new Map((await clone.lines(args, commits)).map((line) => [line.slice(0, 40), line.slice(41)]));
}

/** Checks a receipt against public keys and a clone. It uses no factory, home or network, and writes nothing. */
export async function verify(receipt: TextFile, key: TextFile, folder: string): Promise<Verified> {
  const envelope = envelopeIn(receipt.text, receipt.name);
  const { statement, keyId } = signedStatement(envelope, keysIn(key.text, key.name));
  const clone = await openClone(folder, statement.predicate.roots);
  const notes = await compare(clone, statement).catch(async (error) => {
    const mayLackObjects = error instanceof GitFailure || error instanceof Contradiction;
    if (!mayLackObjects || !(await isPartial(clone))) throw error;
    throw new Refusal(
      "invalid",
      `${folder} is a partial clone, and lacks some of what the receipt is checked against.`,
      "Clone the repository without --filter.",
    );
  });
  const story = storyOf(statement, {
    keyId,
    notes,
    subjects: await subjectsOf(clone, commitsNamed(statement)),
  });
  return { verified: true, keyId, notes, story, statement };
}
