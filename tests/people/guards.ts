import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { landingPath } from "../../core/formats/landing.ts";
import { auditOf, bearer, joined, newVisitor, PASSWORD, tokenOf } from "./visitor.ts";

export function guardTests(factory) {
  test("another site's page and a foreign host name are refused, and audited once", async () => {
    const browser = await joined(factory, "lured", "operator");
    const strangers = [
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
      { "sec-fetch-site": "same-site" },
      { host: "rebound.test", origin: "http://rebound.test" },
    ];
    for (const headers of strangers) {
      const answers = [
        await browser.act("token.create", {}, headers),
        await browser.get("/api/v1/changes", headers),
        await browser.signIn("lured", PASSWORD, headers),
        await browser.post("/auth/sign-out", {}, headers),
      ];
      expect(answers.map(({ status }) => status)).toEqual([403, 403, 403, 403]);
    }
    expect((await browser.act("token.list")).body).toEqual([]);
    const entries = await auditOf(factory, "request");
    expect(entries.filter(({ input }) => input.address === browser.address)).toHaveLength(strangers.length);
  });

  test("allowed names, health checks, webhooks and links from other sites get through", async () => {
    const browser = await joined(factory, "welcome", "viewer");
    for (const host of ["panel:8787", "localhost:1234", "[::1]:8787"])
      expect((await browser.act("status", {}, { host })).code).toBe("ok");
    const foreign = { host: "balancer.test" };
    expect((await browser.get("/healthz", foreign)).status).toBe(200);
    const hook = async (headers) => (await browser.post("/webhooks/none", {}, headers)).body;
    expect(await hook(foreign)).toEqual(await hook({}));
    const followed = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
    expect((await browser.get("/", followed)).status).toBe(200);
  });

  test("a stream takes signing in, and ends with its person, its token or its session", async () => {
    const nobody = newVisitor(factory);
    expect((await nobody.get("/api/v1/changes")).status).toBe(401);
    const staying = await nobody.stream(bearer(factory.token()));
    const token = await tokenOf(factory, "streamer", "viewer", "write");
    const [{ id }] = await factory.act("token.list", {}, token);
    const [removed, leaving] = [
      await joined(factory, "removed", "viewer"),
      await joined(factory, "leaving", "viewer"),
    ];
    const endings = [
      [await nobody.stream(bearer(token)), () => factory.act("token.revoke", { id })],
      [await removed.stream(), () => factory.act("person.remove", { login: "removed" })],
      [await leaving.stream(), () => leaving.post("/auth/sign-out")],
    ];
    for (const [stream, end] of endings) {
      expect(stream.statusCode).toBe(200);
      await end();
      expect(await text(stream)).toContain(": alive");
    }
    expect(staying.complete).toBe(false);
    staying.destroy();
  });

  test("signing in leads back to the page that was wanted, and never to another site", async () => {
    const browser = newVisitor(factory);
    await browser.get((await browser.get("/card?project=shop&id=7")).headers.location);
    const { url: link } = await factory.act("sign-in-link");
    expect((await fetch(link, { method: "HEAD" })).headers.has("set-cookie")).toBe(false);
    const { headers } = await browser.get(link);
    expect(headers.location).toBe("/card?project=shop&id=7");
    for (const wanted of ["//other.test", "/\\other.test", "/\t/other.test", "https://other.test"])
      expect(landingPath(wanted)).toBe("/");
  });
}
