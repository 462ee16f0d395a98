import type { KeyObject } from "node:crypto";
import { keyIdOf, openEnvelope } from "../../adapters/dsse.ts";
import {
  type Envelope,
  envelopeSchema,
  PAYLOAD_TYPE,
  type Statement,
  statementSchema,
} from "../../core/contracts/receipts.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { parseJson } from "../../core/formats/json.ts";
import { shortKey } from "../../core/receipts/names.ts";

const KEYS_NAMED = 5;
const GET_IT = "Download the receipt again, or save it with: beeverforge receipt PROJECT CARD > receipt.json";

export function envelopeIn(text: string, file: string): Envelope {
  const json = parseJson(text);
  const envelope = envelopeSchema.safeParse(json).data;
  if (envelope) return envelope;
  const why =
    json !== undefined
      ? "its JSON is no DSSE envelope"
      : text.trim()
        ? "it is not valid JSON"
        : "it is empty";
  throw new Refusal("invalid", `${file} is not a receipt: ${why}.`, GET_IT);
}

const listed = (ids: string[]): string => ids.slice(0, KEYS_NAMED).map(shortKey).join(" or ");

/** The ids of an envelope's keys are not signed. They only choose the reason, and are shown only if they look like ids. */
function whyUnsigned({ signatures }: Envelope, keys: KeyObject[]): Refusal {
  const given = keys.map(keyIdOf);
  const named = signatures.flatMap(({ keyid }) => (keyid && /^[0-9a-f]{64}$/.test(keyid) ? keyid : []));
  const distrust = `Trust nothing in it. ${GET_IT}`;
  if (signatures.length === 0)
    return new Refusal("invalid", "The receipt was altered: it has no signature.", distrust);
  if (named.some((id) => given.includes(id)))
    return new Refusal(
      "invalid",
      "The receipt was altered: its signature does not match its content.",
      distrust,
    );
  if (named.length === 0)
    return new Refusal(
      "invalid",
      "The receipt was altered: it names no key, and its signature does not match.",
      distrust,
    );
  return new Refusal(
    "forbidden",
    `This is the wrong key. The receipt says that it needs key ${listed(named)}, and not ${listed(given)}.`,
    "Get the public key from the factory that issued it. For its earlier keys too: beeverforge receipt-key --all > keys.pem",
  );
}

/** The statement in an envelope, read only from the bytes that one of these keys has signed. */
export function signedStatement(
  envelope: Envelope,
  keys: KeyObject[],
): { statement: Statement; keyId: string } {
  const opened = openEnvelope(envelope, keys);
  if (!opened) throw whyUnsigned(envelope, keys);
  const statement = statementSchema.safeParse(parseJson(opened.body.toString())).data;
  if (statement && envelope.payloadType === PAYLOAD_TYPE) return { statement, keyId: opened.keyId };
  throw new Refusal(
    "invalid",
    "The signature is good, but what it signs is not a receipt that this version can read.",
    "If a newer BeeverForge issued it, verify it with that version.",
  );
}
