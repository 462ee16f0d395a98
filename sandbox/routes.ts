import { pipeline } from "node:stream/promises";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { boxSpecSchema } from "../core/contracts/boxes/box.ts";
import { pictureRequestSchema } from "../core/contracts/boxes/pictures.ts";
import {
  type BoxKindName,
  boxKindSchema,
  type Offer,
  standbyRequestSchema,
  startRequestSchema,
} from "../core/contracts/boxes/sandbox-wire.ts";
import { explain, httpStatus, Refusal } from "../core/contracts/refusal.ts";
import { grantSchema } from "../core/contracts/spending/gateway.ts";
import { mcpGrantSchema } from "../core/contracts/spending/mcp-grant.ts";
import type { Boxes } from "./boxes.ts";
import { followFrames } from "./follow.ts";
import type { Gateway } from "./gateway/gateway.ts";
import type { CommitCache } from "./git/cache.ts";
import { hasToken } from "./token.ts";

const cacheKeySchema = boxSpecSchema.shape.cacheKey.unwrap();
const sameVersion = "Check that the worker and the sandbox are of the same version.";

export function sandboxRoutes(
  token: string,
  kinds: Record<BoxKindName, Boxes>,
  cache: CommitCache,
  gateway: Gateway,
  photographer: string,
  capacity: number | null = null,
) {
  const app = new Hono<{ Bindings: HttpBindings }>();
  const boxes = (c: Context): Boxes => kinds[parse(boxKindSchema, c.req.param("kind"))];

  app.get("/healthz", (c) => c.text("ok"));

  app.use((c, next) => {
    if (hasToken(c.req.header("authorization"), token)) return next();
    throw new Refusal(
      "unauthenticated",
      "The sandbox refused the caller's token.",
      "Give the worker and the sandbox the same sandbox token.",
    );
  });

  app.post("/projects/:key/commits", async (c) => {
    const key = parse(cacheKeySchema, c.req.param("key"));
    const want = parse(z.array(boxSpecSchema.shape.commit), c.req.query("want")?.split(","));
    await cache.receive(key, want, c.env.incoming);
    return c.body(null, 204);
  });

  app.put("/kinds/:kind/kept", async (c) => {
    const wanted = parse(z.array(cacheKeySchema), await c.req.json().catch(() => null));
    // A cache that a box still uses is removed in a later round.
    const kept = [...wanted, ...Object.values(kinds).flatMap((it) => it.cacheKeys())];
    await cache.keepOnly(kept);
    await boxes(c).kind.keepOnly?.(kept);
    return c.body(null, 204);
  });

  app.get("/kinds/:kind/checks", async (c) =>
    c.json(await boxes(c).kind.check(c.req.query("image") ?? null)),
  );

  app.post("/kinds/:kind/offer", async (c) => {
    const spec = parse(boxSpecSchema, await c.req.json().catch(() => null));
    return c.json({ capacity, prepared: (await boxes(c).kind.hasBase?.(spec)) ?? false } satisfies Offer);
  });

  app.get("/kinds/:kind/boxes", (c) => c.json(boxes(c).list()));

  app.post("/kinds/:kind/boxes", async (c) => {
    const { box, command, ifKnown } = parse(startRequestSchema, await c.req.json().catch(() => null));
    return c.json(await boxes(c).start(box, command, ifKnown));
  });

  app.post("/kinds/:kind/boxes/:id/standby", async (c) => {
    const { box, setupCredentials } = parse(standbyRequestSchema, await c.req.json().catch(() => null));
    await boxes(c).standBy(c.req.param("id"), box, setupCredentials);
    return c.body(null, 204);
  });

  app.post("/kinds/:kind/expected", async (c) =>
    c.json(boxes(c).expect(parse(boxSpecSchema, await c.req.json().catch(() => null)))),
  );

  app.delete("/kinds/:kind/boxes/:id", async (c) => {
    await boxes(c).remove(c.req.param("id"));
    return c.body(null, 204);
  });

  app.get("/kinds/:kind/boxes/:id/traffic", (c) => c.json(boxes(c).traffic(c.req.param("id"))));

  app.get("/kinds/:kind/boxes/:id/work", async (c) => {
    const bundle = await boxes(c).collect(c.req.param("id"));
    if (!bundle) return c.body(null, 204);
    // On any failure the response is cut, which the client reports.
    await pipeline(bundle, c.env.outgoing).catch(() => {});
    return RESPONSE_ALREADY_SENT;
  });

  app.get("/kinds/:kind/boxes/:id/commands/:key/output", async (c) => {
    const command = boxes(c).command(c.req.param("id"), c.req.param("key"));
    const gone = new AbortController();
    c.env.outgoing.once("close", () => gone.abort());
    // On any failure the response is cut, which the client reports.
    await pipeline(followFrames(command, gone.signal), c.env.outgoing).catch(() => {});
    return RESPONSE_ALREADY_SENT;
  });

  app.post("/kinds/:kind/boxes/:id/commands/:key/kill", async (c) => {
    await boxes(c).command(c.req.param("id"), c.req.param("key"))?.kill();
    return c.body(null, 204);
  });

  app.get("/kinds/:kind/boxes/:id/commands/:key/server", async (c) => {
    const command = boxes(c).command(c.req.param("id"), c.req.param("key"));
    return c.json((await command?.serverState()) ?? { port: null, ended: true });
  });

  app.post("/kinds/:kind/boxes/:id/commands/:key/picture", async (c) => {
    const request = parse(pictureRequestSchema, await c.req.json().catch(() => null));
    const command = boxes(c).command(c.req.param("id"), c.req.param("key"));
    return c.json((await command?.picture(request, photographer)) ?? null);
  });

  app.post("/kinds/:kind/boxes/:id/home", async (c) => {
    const paths = parse(z.array(z.string()), await c.req.json().catch(() => null));
    c.env.outgoing.end(await boxes(c).packHome(c.req.param("id"), paths));
    return RESPONSE_ALREADY_SENT;
  });

  app.get("/kinds/:kind/boxes/:id/commands/:key/meter", async (c) => {
    const command = boxes(c).command(c.req.param("id"), c.req.param("key"));
    return c.json(command ? await gateway.read(command, c.req.query("seen")) : null);
  });

  app.put("/kinds/:kind/boxes/:id/commands/:key/grant", async (c) => {
    const grant = parse(grantSchema, await c.req.json().catch(() => null));
    const command = boxes(c).command(c.req.param("id"), c.req.param("key"));
    if (command) gateway.grant(command, grant);
    return c.body(null, 204);
  });

  app.put("/kinds/:kind/boxes/:id/commands/:key/mcp-servers", async (c) => {
    const servers = parse(mcpGrantSchema.array(), await c.req.json().catch(() => null));
    const command = boxes(c).command(c.req.param("id"), c.req.param("key"));
    if (command) gateway.grantMcp(command, servers);
    return c.body(null, 204);
  });

  app.notFound((c) => refuse(c, new Refusal("invalid", `The sandbox has no ${c.req.path}.`, sameVersion)));
  app.onError((error, c) => refuse(c, error instanceof Refusal ? error : unexpected(error)));
  return app;
}

function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new Refusal(
    "invalid",
    `The sandbox got a bad request:\n${z.prettifyError(result.error)}`,
    sameVersion,
  );
}

function unexpected(error: Error): Refusal {
  const remedy = "Check that the sandbox's disk has room and, for container boxes, that Docker is running.";
  return new Refusal("unavailable", `The sandbox failed: ${explain(error)}`, remedy);
}

function refuse(c: Context, { code, message, remedy }: Refusal): Response {
  return c.json({ code, message, remedy }, httpStatus[code]);
}
