import type { HarnessSettings } from "../../core/ports/harness.ts";

const subscriptionUrl = "https://api.kimi.com/coding/v1";
/** The one model that every plan has. */
export const subscriptionModel = "kimi-for-coding";

/** A subscription's service calls the models by other names than Moonshot's platform does. */
const nameThere = (model: string): string =>
  /^kimi-k2/i.test(model) ? subscriptionModel : model.replace(/^kimi-k3/i, "k3");

/** Where a key of a Kimi subscription works, since Moonshot's platform refuses it. Null for any other key. */
export function forKimiKey(
  key: string,
  model: string,
  modelUrl: string | null,
): (Pick<HarnessSettings, "modelUrl"> & { model: string }) | null {
  return key.trim().startsWith("sk-kimi-")
    ? { model: nameThere(model), modelUrl: modelUrl ?? subscriptionUrl }
    : null;
}
