import { explain, Refusal, type RefusalBody, refusalCodes } from "../core/contracts/refusal.ts";
import type { ActionName, InputOf, OutputOf } from "../roles/catalog.ts";
import type { Connection } from "./connection.ts";

export type { ActionName, InputOf, OutputOf };

/** Calls an action over HTTP. A refusal is thrown as one. */
export type Client = <N extends ActionName>(name: N, input: InputOf<N>) => Promise<OutputOf<N>>;

function ask({ url, token }: Connection, path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${token}` };
  return fetch(url + path, { ...init, headers }).catch((error: Error) => {
    const message = `The factory at ${url} does not answer (${explain(error.cause ?? error)}).`;
    throw new Refusal(
      "unavailable",
      message,
      "Start it with npm start, beeverforge up or docker compose up.",
    );
  });
}

function refusalIn({ url }: Connection, { status }: Response, body: unknown): Refusal {
  const { error } = (body ?? {}) as { error?: RefusalBody };
  if (!error?.remedy)
    return new Refusal(
      "unavailable",
      `${url} answered ${status}, and not as BeeverForge does.`,
      "Check the address.",
    );
  return Refusal.fromBody({ ...error, code: refusalCodes.includes(error.code) ? error.code : "unavailable" });
}

export function createClient(connection: Connection): Client {
  return async <N extends ActionName>(name: N, input: InputOf<N>) => {
    const response = await ask(connection, `/api/v1/actions/${encodeURIComponent(name)}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(input),
    });
    const body: unknown = await response.json().catch(() => null);
    if (response.ok && body !== null) return body as OutputOf<N>;
    throw refusalIn(connection, response, body);
  };
}

/** Streams a file, by the path that an action gave for it. */
export async function downloadFile(connection: Connection, path: string): Promise<AsyncIterable<Uint8Array>> {
  const response = await ask(connection, path);
  if (response.ok && response.body) return response.body;
  throw refusalIn(connection, response, await response.json().catch(() => null));
}
