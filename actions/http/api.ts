import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { limits } from "../../core/contracts/limits.ts";
import { hasRole } from "../../core/contracts/people.ts";
import { explain, httpStatus, Refusal } from "../../core/contracts/refusal.ts";
import { megabytes } from "../../core/formats/attachments.ts";
import { isOutage } from "../../db/connect.ts";
import type { PanelServices } from "../action.ts";
import { perform } from "../catalog.ts";
import { previewEntryRoutes } from "../previews/entry.ts";
import { fileRoutes } from "./files.ts";
import { openApiRoutes } from "./openapi.ts";
import { prometheusRoutes } from "./prometheus.ts";
import { authenticate, onSignedOut } from "./sessions.ts";
import { sessionRoutes } from "./sign-in.ts";
import { webhookRoutes } from "./webhooks.ts";
import { workRoutes } from "./work.ts";

/** Keeps proxies from closing a quiet stream, and ends one whose person has been signed out. */
const HEARTBEAT_MS = 25_000;
const DRAIN_BYTES = 2 * limits.uploadBodyBytes;

/** A body is read to its end even if it is refused: a client that is still sending would miss the answer. */
async function readBody(c: Context, most: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of c.req.raw.body ?? []) {
    size += chunk.length;
    if (size <= most) chunks.push(chunk);
    if (size > DRAIN_BYTES) break;
  }
  if (size <= most) return new TextDecoder().decode(Buffer.concat(chunks));
  throw new Refusal(
    "too_large",
    `The request is over the limit of ${megabytes(most)}.`,
    most === limits.uploadBodyBytes
      ? `Attach at most ${megabytes(limits.attachmentBytes)} in one file, and ${megabytes(limits.cardAttachmentBytes)} in all.`
      : "Send less.",
  );
}

/** Only somebody who may send files gets room for them. Anybody else hears why not, whatever they have sent. */
async function actionBody(services: PanelServices, c: Context, name: string): Promise<string> {
  const action = services.actions.get(name);
  if (!action?.takesFiles) return readBody(c, limits.apiBodyBytes);
  const person = await authenticate(services, c).catch(() => null);
  if (person && hasRole(person, action.role)) return readBody(c, limits.uploadBodyBytes);
  return readBody(c, limits.apiBodyBytes).catch(() => "");
}

function parseBody(text: string): unknown {
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw new Refusal(
      "invalid",
      `The request's body is not JSON: ${explain(error)}`,
      "Send one JSON object.",
    );
  }
}

/** The one place where errors become responses. */
export function errorResponse(
  warn: (what: string, error: unknown) => void,
): (error: Error, c: Context) => Response {
  return (error, c) => {
    const outage =
      isOutage(error) &&
      new Refusal("unavailable", "The database does not answer.", "Try again in a moment.");
    const refusal = error instanceof Refusal ? error : outage;
    if (refusal) return c.json({ error: refusal.body }, httpStatus[refusal.code]);
    warn(`${c.req.method} ${c.req.path}`, error);
    return c.json(
      { error: { code: "internal", message: "BeeverForge itself failed.", remedy: "See the panel's log." } },
      500,
    );
  };
}

/** The HTTP API, sign-in and the health check. */
export function apiRoutes(services: PanelServices): Hono {
  return new Hono()
    .route("/", sessionRoutes(services))
    .route("/", previewEntryRoutes(services))
    .route("/", webhookRoutes(services))
    .route("/", fileRoutes(services))
    .route("/", workRoutes(services))
    .route("/", openApiRoutes(services))
    .route("/", prometheusRoutes(services))
    .get("/healthz", async (c) =>
      (await services.workerProblem()) ? c.json({ ready: false }, 503) : c.json({ ready: true }),
    )
    .post("/api/v1/actions/:name", async (c) => {
      const body = await actionBody(services, c, c.req.param("name"));
      const person = await authenticate(services, c);
      return c.json((await perform({ ...services, person }, c.req.param("name"), parseBody(body))) as object);
    })
    .get("/api/v1/changes", async (c) => {
      await authenticate(services, c);
      c.header("X-Accel-Buffering", "no");
      return streamSSE(c, async (stream) => {
        const unsubscribe = services.changes.subscribe(
          (change) => change.topic !== "work" && stream.writeSSE({ data: JSON.stringify(change) }),
        );
        stream.onAbort(unsubscribe);
        stream.onAbort(onSignedOut(services, c, () => stream.abort()));
        while (!stream.aborted && (await authenticate(services, c).catch(() => null))) {
          await stream.write(": alive\n\n");
          await stream.sleep(HEARTBEAT_MS);
        }
        stream.abort();
      });
    })
    .all("/api/*", (c) => {
      throw new Refusal(
        "not_found",
        `There is no ${c.req.method} ${c.req.path}.`,
        "Actions are at POST /api/v1/actions/NAME.",
      );
    });
}
