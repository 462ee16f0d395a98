import { createHmac, timingSafeEqual } from "node:crypto";

/** A pass's token names its box and command, and is signed. So no restart can lose it, and no file holds it. */
export function passToken(secret: string, boxId: string, key: string): string {
  const name = `pass.${boxId}.${key}`;
  return `${name}.${createHmac("sha256", secret).update(name).digest("hex")}`;
}

/** Anything may stand before the token, such as "Bearer " or the prefix of a vendor's keys. */
export function readToken(secret: string, header: string): { boxId: string; key: string } | null {
  const [token, boxId, key] = /pass\.([\w-]{1,100})\.([\w-]{1,100})\.[0-9a-f]{64}$/.exec(header) ?? [];
  if (!token || !boxId || !key) return null;
  return timingSafeEqual(Buffer.from(token), Buffer.from(passToken(secret, boxId, key)))
    ? { boxId, key }
    : null;
}
