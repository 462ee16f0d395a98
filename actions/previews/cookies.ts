import type { IncomingMessage } from "node:http";

/** With this prefix, no other preview under the domain can set the cookie. Browsers take it only over HTTPS. */
const nameAt = (origin: string): string =>
  `${origin.startsWith("https:") ? "__Host-" : ""}beeverforge_preview`;

export const visitCookie = (origin: string, secret: string): string =>
  `${nameAt(origin)}=${secret}; Path=/; HttpOnly; SameSite=Lax${origin.startsWith("https:") ? "; Secure" : ""}`;

/** Parts the cookies that let a visitor in from the project's own, which alone go on to its server. */
export function cookiesOf(
  { headers }: IncomingMessage,
  origin: string,
): { visits: string[]; others: string } {
  const start = `${nameAt(origin)}=`;
  const all = (headers.cookie ?? "").split(";").map((cookie) => cookie.trim());
  return {
    visits: all.filter((cookie) => cookie.startsWith(start)).map((cookie) => cookie.slice(start.length)),
    others: all.filter((cookie) => !cookie.includes(start)).join("; "),
  };
}
