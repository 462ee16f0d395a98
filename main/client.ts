import { explain, Refusal, type RefusalBody, refusalCodes } from "../core/contracts/refusal.ts";
import type { ActionName, InputOf, OutputOf } from "../roles/catalog.ts";
import type { Connection } from "./connection.ts";

export type { ActionName, InputOf, OutputOf };

/** Calls an action over HTTP. A refusal is thrown as one. */
export type Client = <N extends ActionName>(name: N, input: InputOf<N>) => Promise<OutputOf<N>>;

export function createClient({ url, token }: Connection): Client {
  return async <N extends ActionName>(name: N, input: InputOf<N>) => {
    const response = await fetch(`${url}/api/v1/actions/${encodeURIComponent(name)}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(input),
    }).catch((error: Error) => {
      const message = `The factory at ${url} does not answer (${explain(error.cause ?? error)}).`;
      throw new Refusal(
        "unavailable",
        message,
        "Start it with npm start, beeverforge up or docker compose up.",
      );
    });
    const body: unknown = await response.json().catch(() => null);
    if (response.ok && body !== null) return body as OutputOf<N>;
    const { error } = (body ?? {}) as { error?: RefusalBody };
    if (!error?.remedy) {
      throw new Refusal(
        "unavailable",
        `${url} answered ${response.status}, and not as BeeverForge does.`,
        "Check the address.",
      );
    }
    throw Refusal.fromBody({
      ...error,
      code: refusalCodes.includes(error.code) ? error.code : "unavailable",
    });
  };
}
