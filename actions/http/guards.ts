import { isIP } from "node:net";
import { hostname } from "node:os";
import type { Context, MiddlewareHandler } from "hono";
import { isLoopback } from "../../core/formats/loopback.ts";
import { TurnedAway } from "./turned-away.ts";

interface Addresses {
  publicUrl: string;
  listensOn: string;
  /** Host names, or addresses whose host is meant. */
  otherNames: string[];
}

/** Health checks and forges come under any name, and neither gets anything by a cookie. */
const OPEN = /^\/(healthz$|webhooks\/)/;

function nameIn(address: string): string {
  const url = address.includes("://") ? address : `http://${address}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, "") : address;
}

/** Another site can point a name of its own at this machine, and its pages would then count as the panel's. */
function hostCheck({ publicUrl, listensOn, otherNames }: Addresses): (name: string) => boolean {
  const onNetwork = !isLoopback(listensOn);
  const machine = onNetwork ? [hostname(), `${hostname()}.local`] : [];
  const names = new Set([publicUrl, listensOn, ...machine, ...otherNames].map(nameIn));
  // Nobody can point a number elsewhere, and behind NAT or Docker the machine does not know its own.
  return (name) =>
    names.has(name) || isLoopback(name) || (onNetwork && isIP(name.replace(/^\[|\]$/g, "")) > 0);
}

/** A cookie also goes along with requests that other pages make, those on other ports of localhost included. */
function otherSite(c: Context, publicOrigin: string): string | null {
  const origin = c.req.header("origin");
  const { host } = new URL(c.req.url);
  if (origin !== undefined && ![publicOrigin, `http://${host}`, `https://${host}`].includes(origin))
    return origin;
  const site = c.req.header("sec-fetch-site") ?? "none";
  // Pull requests and chats link to the panel.
  const followsLink = c.req.method === "GET" && c.req.header("sec-fetch-dest") === "document";
  return site === "same-origin" || site === "none" || followsLink ? null : "another site";
}

/** Refuses requests under a foreign host name, and those that another site's page makes. */
export function refuseStrangers(addresses: Addresses): MiddlewareHandler {
  const isOwn = hostCheck(addresses);
  const publicOrigin = new URL(addresses.publicUrl).origin;
  return (c, next) => {
    if (OPEN.test(c.req.path)) return next();
    const name = nameIn(c.req.header("host") ?? "");
    if (!isOwn(name)) {
      throw new TurnedAway(
        "forbidden",
        `This installation does not answer to the name ${name}.`,
        "If that is the panel's address, set BEEVERFORGE_PUBLIC_URL to it, or add the name to BEEVERFORGE_ALLOWED_HOSTS.",
      );
    }
    const from = otherSite(c, publicOrigin);
    if (from === null) return next();
    throw new TurnedAway(
      "forbidden",
      `The request came from ${from}.`,
      "If that is the panel's address, set BEEVERFORGE_PUBLIC_URL to it.",
    );
  };
}
