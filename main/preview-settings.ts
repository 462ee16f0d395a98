import { createHmac } from "node:crypto";
import type { PreviewSettings } from "../core/contracts/previews.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { isLoopback } from "../core/formats/loopback.ts";
import { previewOrigin } from "../core/formats/preview-address.ts";
import { readSecret } from "./secrets.ts";
import type { Settings } from "./settings.ts";

/** Pages of one site can set each other's cookies, and get those that are set for the whole domain. */
async function refuseSameSite(pattern: string, panel: URL): Promise<void> {
  const { getDomain } = await import("tldts");
  const siteOf = (name: string): string => getDomain(name, { allowPrivateDomains: true }) ?? name;
  const site = siteOf(panel.hostname);
  if (siteOf(new URL(previewOrigin(pattern, "preview-id")).hostname) !== site) return;
  throw new Refusal(
    "invalid",
    `BEEVERFORGE_PREVIEW_URL and the panel are both under ${site}, so a preview could get and set cookies of that domain.`,
    "Give previews a domain of their own, like https://*.previews.example",
  );
}

/** Browsers take every name under `localhost` for this machine, and each for a site of its own. */
export async function previewSettings(settings: Settings): Promise<PreviewSettings> {
  const panel = new URL(settings.publicUrl);
  const given = settings.BEEVERFORGE_PREVIEW_URL;
  if (given) await refuseSameSite(given, panel);
  const local = `${panel.protocol}//*.localhost${panel.port && `:${panel.port}`}`;
  return {
    url: given ?? (isLoopback(panel.hostname) || panel.hostname.endsWith(".localhost") ? local : null),
    most: settings.BEEVERFORGE_MAX_PREVIEWS,
    idleMs: settings.BEEVERFORGE_PREVIEW_IDLE_MINUTES * 60_000,
  };
}

/** What the panel shows the worker to be connected to a preview. Only those two have the key that it is made from. */
export const tunnelToken = ({ secretsDir }: Settings): string =>
  createHmac("sha256", readSecret(secretsDir, "factory/encryption-key"))
    .update("preview tunnels")
    .digest("hex");
