import { z } from "zod";
import { receiptKeys, replaceReceiptKey } from "../../adapters/receipt-keys.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { StoredKey } from "../../db/receipts/keys.ts";
import { action, whole } from "../action.ts";

const keySchema = z.object({
  publicKey: z.string().describe("Ed25519, as PEM"),
  keyId: z.string().describe("The SHA-256 of the key in DER, which a receipt names as its keyid"),
  createdAt: z.iso.datetime(),
});

const keyView = ({ publicKey, name, createdAt }: StoredKey): z.infer<typeof keySchema> => ({
  publicKey,
  keyId: name,
  createdAt: createdAt.toISOString(),
});

export const receiptKeyActions = {
  "receipt-key": action({
    summary: "The public key that verifies receipts",
    role: "viewer",
    input: z.strictObject({ all: z.boolean().default(false).describe("Also the keys that it has replaced") }),
    output: keySchema.extend({ earlier: z.array(keySchema).optional().describe("With all, newest first") }),
    async run(call, { all }) {
      const [key, ...earlier] = await receiptKeys(call);
      return { ...keyView(key), ...(all && { earlier: earlier.map(keyView) }) };
    },
  }),

  "receipt-key.new": action({
    summary: "Sign receipts with a new key from now on. The old public key stays available",
    role: "admin",
    input: z.strictObject({
      replaces: z
        .string()
        .max(100)
        .optional()
        .describe("A keyId. If that key is replaced already, nothing changes"),
    }),
    output: keySchema,
    audit: whole,
    made: ({ keyId }) => ({ newKey: keyId }),
    async run(call, { replaces }) {
      const keys = await receiptKeys(call);
      if (replaces !== undefined && !keys.some(({ name }) => name === replaces))
        throw new Refusal(
          "not_found",
          `There is no receipt key ${replaces}.`,
          "See the keys with: beeverforge receipt-key --all --json",
        ).at("replaces");
      await replaceReceiptKey(call, replaces ?? keys[0].name);
      return keyView((await receiptKeys(call))[0]);
    },
  }),
};
