import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { Refusal } from "../core/contracts/refusal.ts";
import type { Db } from "../db/connect.ts";
import type { Vault } from "../db/projects/credentials.ts";
import { installKey, listKeys, type NewKey, type StoredKey } from "../db/receipts/keys.ts";
import { keyIdOf } from "./dsse.ts";

// The key is in the database, encrypted like a credential. So every worker has it, and a restore brings it back.

interface Keeper {
  db: Db;
  vault: Pick<Vault, "cipher">;
}

function newKey({ vault }: Keeper): NewKey {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const name = keyIdOf(publicKey);
  return {
    name,
    publicKey: publicKey.export({ type: "spki", format: "pem" }).toString(),
    encrypted: vault.cipher.encrypt(name, privateKey.export({ type: "pkcs8", format: "pem" }).toString()),
  };
}

/** The key that signs, and then the earlier ones. The first use makes it. */
export async function receiptKeys(keeper: Keeper): Promise<[StoredKey, ...StoredKey[]]> {
  const [first, ...earlier] = await listKeys(keeper.db);
  if (first && !first.replacedAt) return [first, ...earlier];
  await installKey(keeper.db, newKey(keeper), null);
  return receiptKeys(keeper);
}

/** Does nothing if the key with this id has been replaced already. */
export const replaceReceiptKey = (keeper: Keeper, keyId: string): Promise<void> =>
  installKey(keeper.db, newKey(keeper), keyId);

export function privateKeyOf({ vault }: Keeper, { name, encrypted }: StoredKey): KeyObject {
  try {
    return createPrivateKey(vault.cipher.decrypt(name, encrypted ?? ""));
  } catch {
    throw new Refusal(
      "conflict",
      "The key that signs receipts was stored under another encryption key.",
      "Restore the installation's secrets folder, or run: beeverforge receipt-key --new",
    );
  }
}
