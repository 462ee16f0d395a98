import { createHmac, timingSafeEqual } from "node:crypto";
import { Hono } from "hono";
import { Refusal } from "../../core/contracts/refusal.ts";
import { announce } from "../../db/changes.ts";
import { readProject } from "../../db/projects/projects.ts";
import { requestPoll } from "../../db/providers/polls.ts";
import type { Facilities } from "../action.ts";

export const WEBHOOK_SECRET = "WEBHOOK_SECRET";

/** The most that GitHub sends. It is only signed here, never kept. */
const BODY_BYTES = 25 * 1024 * 1024;

async function isSigned(request: Request, secret: string): Promise<boolean> {
  const hmac = createHmac("sha256", secret);
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > BODY_BYTES)
      throw new Refusal("too_large", "The webhook is over the limit of 25 MB.", "Polling finds the change.");
    hmac.update(chunk);
  }
  // Gitea and Forgejo send this header too.
  const given = Buffer.from(request.headers.get("x-hub-signature-256") ?? "");
  const wanted = Buffer.from(`sha256=${hmac.digest("hex")}`);
  return given.length === wanted.length && timingSafeEqual(given, wanted);
}

/** A webhook only brings the next reading forward. Nothing in it is believed, so a replayed one does no harm. */
export function webhookRoutes({ db, vault }: Facilities): Hono {
  return new Hono().post("/webhooks/:project", async (c) => {
    const secret = (await vault.all()).find(({ name }) => name === WEBHOOK_SECRET)?.value;
    if (!secret || !(await isSigned(c.req.raw, secret))) {
      const remedy = `Give it the secret that was stored with: beeverforge credential set ${WEBHOOK_SECRET}`;
      throw new Refusal("unauthenticated", "The webhook's signature is missing or wrong.", remedy);
    }
    const { name } = await readProject(db, c.req.param("project"));
    await requestPoll(db, name);
    if (/^(deployment|workflow_run)/.test(c.req.header("x-github-event") ?? ""))
      await announce(db, { topic: "deploy", project: name });
    return c.json({ accepted: true }, 202);
  });
}
