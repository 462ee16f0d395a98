import type { ActionName, InputOf, OutputOf } from "../../../actions/catalog.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";

const unreachable = (): Refusal =>
  new Refusal("unavailable", "BeeverForge does not answer.", "Check that it is running, and try again.");

/** Performs an action of the catalog. Whatever goes wrong is thrown as a refusal. */
export async function call<N extends ActionName>(name: N, input: InputOf<N>): Promise<OutputOf<N>> {
  const response = await fetch(`/api/v1/actions/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(input),
  }).catch(() => null);
  if (response?.status === 401) location.assign("/sign-in");
  // A reverse proxy answers with a page of its own while the panel is down.
  const body = await response?.json().catch(() => null);
  if (response?.ok && body) return body;
  throw body?.error ? new Refusal(body.error.code, body.error.message, body.error.remedy) : unreachable();
}

export const asRefusal = (error: unknown): Refusal =>
  error instanceof Refusal ? error : new Refusal("unavailable", String(error), "Reload the page.");
