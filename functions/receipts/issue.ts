import { createPublicKey } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { openEnvelope, withSignature } from "../../adapters/dsse.ts";
import { privateKeyOf, receiptKeys } from "../../adapters/receipt-keys.ts";
import {
  MERGE_RECEIPT,
  type MergeReceipt,
  PAYLOAD_TYPE,
  RELEASE_RECEIPT,
  type ReleaseReceipt,
  STATEMENT_TYPE,
  type Statement,
  statementSchema,
} from "../../core/contracts/receipts.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { TaskInputs } from "../../core/contracts/work.ts";
import { isoTime, keyOf, type Occasion } from "../../core/receipts/occasion.ts";
import { readReceipt, saveReceipt } from "../../db/receipts/receipts.ts";
import { forProject, type ProjectServices, type WorkerServices } from "../services.ts";
import { mergeReceipt } from "./merge.ts";
import { releaseReceipt } from "./release.ts";

/** The statement as it would be now, with the dates of the `last` one. */
async function statementOf(
  services: ProjectServices,
  occasion: Occasion,
  last: Statement | null,
): Promise<Statement> {
  const now = isoTime(Date.now());
  const { firstIssuedAt = now, issuedAt = now } = last?.predicate ?? {};
  const about = (name: string, gitCommit: string, predicateType: string, predicate: object): Statement =>
    statementSchema.parse({
      _type: STATEMENT_TYPE,
      subject: [{ name, digest: { gitCommit } }],
      predicateType,
      predicate: { ...predicate, firstIssuedAt, issuedAt },
    });
  if ("merge" in occasion) {
    const receipt = await mergeReceipt(services, occasion.merge, last?.predicate as MergeReceipt | undefined);
    return about(`refs/heads/${receipt.merge.branch}`, receipt.merge.commit, MERGE_RECEIPT, receipt);
  }
  const receipt = await releaseReceipt(
    services,
    occasion,
    last?.predicate as ReleaseReceipt | undefined,
    async (merge) => ((await issue(services, { merge })).predicate as MergeReceipt).merge,
  );
  return about(`refs/tags/${receipt.release.tag}`, receipt.release.commit, RELEASE_RECEIPT, receipt);
}

/** A receipt keeps its bytes until there is more to say. After a new key, it gains that key's signature. */
function issue(services: ProjectServices, occasion: Occasion): Promise<Statement> {
  const { db, locks, project } = services;
  return locks.hold(`receipt of ${keyOf(occasion)}`, async () => {
    const keys = await receiptKeys(services);
    const stored = await readReceipt(db, occasion);
    const opened =
      stored &&
      openEnvelope(
        stored.envelope,
        keys.map(({ publicKey }) => createPublicKey(publicKey)),
      );
    const last = opened && statementSchema.parse(JSON.parse(opened.body.toString()));
    const statement = last?.predicate.final ? last : await statementOf(services, occasion, last);
    const kept = isDeepStrictEqual(statement, last) ? stored?.envelope : undefined;
    if (kept && opened?.keyId === keys[0].name) return statement;
    if (last && !kept) statement.predicate.issuedAt = isoTime(Date.now());
    const payload = Buffer.from(JSON.stringify(statement)).toString("base64");
    const unsigned = kept ?? { payload, payloadType: PAYLOAD_TYPE, signatures: [] };
    await saveReceipt(db, {
      occasion: keyOf(occasion),
      project: project.name,
      envelope: withSignature(unsigned, privateKeyOf(services, keys[0])),
      final: statement.predicate.final,
    });
    return statement;
  });
}

/** Stores the receipt of a merge or a release, with all that is known of it by now. It may run any number of times. */
export async function issueReceipt(
  services: WorkerServices,
  { project, occasion }: TaskInputs["receipt"],
): Promise<void> {
  await issue(await forProject(services, project), occasion);
}

/** Trying again brings no lost commit or removed project back. Whoever asks for that receipt is told why it is missing. */
export async function issueUnasked(
  services: WorkerServices,
  input: TaskInputs["receipt"],
): Promise<undefined> {
  await issueReceipt(services, input).catch((error) => {
    if (!(error instanceof Refusal && error.code === "not_found")) throw error;
  });
}
