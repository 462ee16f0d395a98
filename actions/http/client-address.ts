import { isIP } from "node:net";
import { getConnInfo } from "@hono/node-server/conninfo";
import type { Context } from "hono";

/** Each of our proxies appends the address that it saw. Whatever stands before those is the client's own claim. */
export function clientAddress(c: Context, proxies: number): string {
  const forwarded =
    proxies > 0 ? c.req.header("x-forwarded-for")?.split(",").at(-proxies)?.trim() : undefined;
  const address = forwarded && isIP(forwarded) ? forwarded : (getConnInfo(c).remote.address ?? "unknown");
  return address.replace(/^::ffff:(?=\d+\.)/i, "");
}
