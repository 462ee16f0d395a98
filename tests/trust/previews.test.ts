import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { reservePort } from "../../main/up/ports.ts";
import { addShop, ask, reaches, upgrade, visit } from "../previews/shop.ts";
import { sharedFactory, startFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

const boxesOf = (factory) => factory.boxes().filter((id) => id.startsWith("preview-"));

async function waitingCard(factory, options) {
  const card = await (await addShop(factory, options)).card();
  await card.waitsOn("merge");
  return card;
}

async function tokenOf(factory, login) {
  await factory.act("person.set", { login, role: "viewer" });
  return (await factory.act("token.create", { login })).token;
}

describe("the door of a preview", () => {
  const factory = sharedFactory({ env: { BEEVERFORGE_MAX_PREVIEWS: "20" } });

  test("lets a link's holder in once, and nobody else", async () => {
    const [card, other] = await Promise.all([waitingCard(factory), waitingCard(factory)]);
    const [preview, sibling] = [await visit(card), await visit(other)];
    const { origin, url, cookie } = preview;
    expect(origin).toMatch(new RegExp(`^http://[0-9a-f]{24}\\.localhost:${new URL(factory.url).port}$`));
    expect((await preview.get()).status).toBe(200);

    const unspent = new URL((await card.act("preview")).url).searchParams.get("token");
    const refusals = {
      "the link again": await ask(url),
      "no cookie": await ask(origin),
      "an API token": await ask(origin, { headers: { authorization: `Bearer ${factory.token()}` } }),
      "a link as the cookie": await ask(origin, { headers: { cookie: `beeverforge_preview=${unspent}` } }),
      "the cookie as a link": await ask(`${origin}/.beeverforge/enter?token=${cookie.split("=")[1]}`),
      "another preview's cookie": await ask(origin, { headers: { cookie: sibling.cookie } }),
      "another preview's link": await ask(`${sibling.origin}/.beeverforge/enter?token=${unspent}`),
    };
    for (const [how, { status, text }] of Object.entries(refusals))
      expect([how, status, text.includes("Hello")]).toEqual([how, 401, false]);
    expect(await upgrade(`${origin}/socket`, { origin })).toBe(401);
    expect(await preview.upgrade({ origin: sibling.origin })).toBe(403);
    expect((await preview.get("/", { headers: { "sec-fetch-site": "same-site" } })).status).toBe(403);

    const asBearer = { method: "POST", headers: { authorization: `Bearer ${cookie.split("=")[1]}` } };
    expect((await fetch(`${factory.url}/api/v1/actions/project.list`, asBearer)).status).toBe(401);
    const leaving = await preview.get("/.beeverforge/enter?path=//elsewhere.invalid");
    expect(leaving.headers.location).toBe("/");
  });

  test("never leads to the API, and tells the server nothing of the visitor or the project's credentials", async () => {
    for (const name of ["GATE_KEY", "AGENT_KEY"])
      await factory.act("credential.set", { name, value: `the-value-of-${name}` });
    const card = await waitingCard(factory, {
      manifest: { env: { SHOP: "open" } },
      settings: { gateCredentials: ["GATE_KEY"], credentials: ["AGENT_KEY"] },
    });
    const preview = await visit(card);
    const asAdmin = { method: "POST", headers: { authorization: `Bearer ${factory.token()}` } };
    expect((await preview.get("/api/v1/actions/project.list", asAdmin)).text).toBe("<h1>Hello</h1>\n");

    const headers = { cookie: `basket=3; ${preview.cookie}`, "x-forwarded-for": "192.0.2.7" };
    const { text } = await preview.get("/asked", { headers });
    expect(text).not.toMatch(/bf_|the-value-of|192\.0\.2\.7/);
    expect(JSON.parse(text)).toMatchObject({
      headers: { cookie: "basket=3", host: new URL(preview.origin).host },
      env: { SHOP: "open", PREVIEW_URL: preview.origin },
    });
  });

  test("closes, with its open connections, on somebody who is removed", async () => {
    const card = await waitingCard(factory);
    const preview = await visit(card, await tokenOf(factory, "leaver"));
    const socket = await preview.upgrade();
    const closed = once(socket.resume(), "close");
    await factory.act("person.remove", { login: "leaver" });
    await closed;
    expect((await preview.get()).status).toBe(401);
  });

  test("outlasts replies that are not HTTP, and takes no orders for a proxy", async () => {
    const preview = await visit(await waitingCard(factory));
    const raw = (reply) => preview.get(`/raw?${new URLSearchParams({ reply })}`);
    const panel = factory.pid("panel");
    for (const reply of [
      "",
      "nonsense",
      "HTTP/1.1 099 Odd\r\n\r\n",
      "HTTP/1.1 101 Up\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n",
    ])
      expect([reply, (await raw(reply)).status]).toEqual([reply, 502]);
    await expect(raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nshort")).rejects.toThrow("aborted");
    const orders =
      "Trailer: a\r\nX-Accel-Redirect: /x\r\nCache-Control: public, max-age=999\r\nContent-Length: 0";
    const { headers } = await raw(`HTTP/1.1 200 OK\r\n${orders}\r\n\r\n`);
    expect([headers["x-accel-redirect"], headers["cache-control"]]).toEqual([undefined, "private, no-cache"]);
    expect(factory.pid("panel")).toBe(panel);
  });

  test("leaves the API to clients that offer an upgrade with each call", async () => {
    const headers = { authorization: `Bearer ${factory.token()}`, connection: "Upgrade", upgrade: "h2c" };
    const call = request(`${factory.url}/api/v1/actions/credential.list`, { method: "POST", headers }).end(
      "{}",
    );
    expect((await once(call, "response"))[0].resume().statusCode).toBe(200);
  });
});

describe("a preview that goes wrong is ended and explained", () => {
  const factory = sharedFactory({ env: { BEEVERFORGE_MAX_PREVIEWS: "20" } });

  async function expectEnded(card, reason) {
    const ended = await reaches(card, "failed");
    expect(ended.reason).toMatch(reason);
    const { job } = await card.show();
    await eventually(() => !boxesOf(factory).some((id) => id.includes(job.id)));
    expect(job.wait.cause).toBe("merge");
    return ended;
  }

  test.concurrent.each([
    [
      "exits",
      { command: "echo '<b>No database</b>' >&2; exit 7" },
      /exited with status 7/,
      "<b>No database</b>",
    ],
    [
      "goes to the background",
      { command: "echo Off; node server.cjs &" },
      /keep running in the foreground/,
      "Off",
    ],
    ["lacks its program", { command: "no-such-server" }, /status 127/, "no-such-server"],
    [
      "never listens",
      { command: "echo Wait; sleep 600", timeout_minutes: 0.05 },
      /not answer on port \d+ within 3 seconds/,
      "Wait",
    ],
    ["floods its log", { command: "yes flood" }, /printed over 10 MB/, "flood"],
  ])("one that %s", async (_, preview, reason, said) => {
    const card = await waitingCard(factory, { preview });
    const visitor = await visit(card);
    const { log } = await expectEnded(card, reason);
    expect([log.includes(said), log.length <= 50_000]).toEqual([true, true]);
    const { status, text } = await visitor.get("/", { headers: { accept: "text/html" } });
    expect([status, text]).toEqual([
      503,
      expect.stringContaining(said.replaceAll("<", "&lt;").replaceAll(">", "&gt;")),
    ]);
  });

  test.concurrent.each([
    ["/exit", /exited with status 3/],
    ["/hang", /stopped answering/],
    ["/flood", /printed over 10 MB/],
  ])("one that has answered, after %s, and it can be opened again", async (path, reason) => {
    const card = await waitingCard(factory, { preview: { timeout_minutes: path === "/hang" ? 0.25 : 5 } });
    const preview = await visit(card);
    await preview.get(path);
    await expectEnded(card, reason);
    await card.act("preview");
    expect((await preview.get()).text).toContain("Hello");
  });

  test("one whose port another program has, which is not shown in its place", async () => {
    const port = await reservePort();
    const card = await waitingCard(factory, { preview: { port } });
    const other = createServer((_, response) => response.end("Another program")).listen(port, "127.0.0.1");
    onTestFinished(() => other.close());
    const preview = await visit(card);
    await expectEnded(card, `Port ${port} is in use by another program`);
    expect((await preview.get()).text).not.toContain("Another program");
  });

  test("a card with nothing to show says why", async () => {
    const shop = await factory.project({ manifest: { preview: { command: "npm start", path: "/" } } });
    const [card, later] = [await shop.card(), await shop.card("Later", "", false)];
    await card.waitsOn("merge");
    await expect(card.act("preview")).rejects.toThrow(/has no preview.*Unknown key "path" in preview/s);
    await expect(later.act("preview")).rejects.toThrow("it has no running job");
    expect(await card.act("preview.show")).toMatchObject({ available: false });
  });
});

test("only so many previews run: a person's own makes room, and one that somebody else is using does not", async () => {
  const factory = await startFactory({ env: { BEEVERFORGE_MAX_PREVIEWS: "2" } });
  onTestFinished(factory.stop);
  const shop = await addShop(factory);
  const cards = [await shop.card(), await shop.card(), await shop.card()];
  for (const card of cards) await card.waitsOn("merge");
  for (const card of cards) expect((await (await visit(card)).get()).status).toBe(200);
  expect((await reaches(cards[0], "stopped")).reason).toContain("to make room");
  await eventually(() => boxesOf(factory).length === 2);

  const token = await tokenOf(factory, "designer");
  await factory.sql`update previews set used_at = now() + interval '1 hour'`;
  await expect(cards[0].act("preview", {}, token)).rejects.toThrow(`${shop.name} #2 (admin)`);
  await factory.sql`update previews set used_at = now() - interval '2 minutes' where job_id in (select id from jobs where card = 3)`;
  expect((await (await visit(cards[0], token)).get()).status).toBe(200);
  const states = await Promise.all(cards.map(async (card) => (await card.act("preview.show")).state));
  expect(states).toEqual(["running", "running", "stopped"]);
});

test("an unused preview stops, though a WebSocket is open, and the CLI says so", async () => {
  const factory = await startFactory({ env: { BEEVERFORGE_PREVIEW_IDLE_MINUTES: "0.1" } });
  onTestFinished(factory.stop);
  const shop = await addShop(factory);
  const card = await shop.card();
  await card.waitsOn("merge");
  const { stdout } = await factory.cli(["preview", shop.name, "1", "--json"]);
  expect((await ask(JSON.parse(stdout).url)).status).toBe(303);
  await once((await (await visit(card)).upgrade()).resume(), "close");
  await eventually(() => boxesOf(factory).length === 0);
  expect((await factory.cli(["preview", shop.name, "1", "--log"])).stdout).toMatch(
    /The shop is open.*nobody was using it/s,
  );
});

test("a panel under a name needs an address for previews, on another site", async () => {
  const env = { BEEVERFORGE_PUBLIC_URL: "https://forge.example.co.uk" };
  const factory = await startFactory({ env });
  onTestFinished(factory.stop);
  const shop = await addShop(factory);
  expect(shop.checks).toContainEqual(expect.objectContaining({ name: "preview", status: "warning" }));
  const card = await shop.card();
  await card.waitsOn("merge");
  await expect(card.act("preview")).rejects.toThrow("Previews have no address");

  for (const [address, problem] of [
    ["https://*.previews.example.co.uk", "both under example.co.uk"],
    ["https://*.forge.example.co.uk:8443", "both under example.co.uk"],
    ["https://previews.example", "with a star"],
    ["https://*.previews.example/path", "with a star"],
  ])
    expect(
      (await factory.cli(["up"], { env: { ...factory.env, BEEVERFORGE_PREVIEW_URL: address } })).stderr,
    ).toContain(problem);

  await factory.halt();
  factory.env.BEEVERFORGE_PREVIEW_URL = `http://*.Previews.co.uk:${new URL(factory.url).port}/`;
  await factory.start();
  const preview = await visit(card);
  const { headers, env: given } = JSON.parse(
    (await preview.get("/asked", { headers: { origin: preview.origin } })).text,
  );
  expect(headers).toMatchObject({
    host: `localhost:${given.PORT}`,
    origin: `http://localhost:${given.PORT}`,
  });
  const reply = `HTTP/1.1 302 Found\r\nLocation: http://localhost:${given.PORT}/basket\r\nContent-Length: 0\r\n\r\n`;
  expect((await preview.get(`/raw?${new URLSearchParams({ reply })}`)).headers.location).toBe(
    `${preview.origin}/basket`,
  );
  expect((await ask(preview.origin.replace(/\w{24}/, "other"))).text).toContain("There is no preview here");
});

test("stopping the factory leaves no server running, and a card whose preview was being tried goes on afterwards", async () => {
  const factory = await startFactory();
  onTestFinished(factory.stop);
  const opened = await waitingCard(factory);
  await (await visit(opened)).get();
  const [begun, mayStart] = [join(factory.dir, "begun"), join(factory.dir, "may-start")];
  const command = `touch ${begun}; until test -e ${mayStart}; do sleep 0.1; done; node server.cjs`;
  const tried = await (await addShop(factory, { preview: { command } })).card();
  await eventually(() => existsSync(begun));
  await eventually(
    async () => (await factory.sql`select from work where kind = 'follow' and tries > 0`).length > 0,
  );

  await factory.halt();
  expect(factory.boxes().filter((id) => id.includes("preview"))).toEqual([]);
  writeFileSync(mayStart, "");
  await factory.start();
  expect((await opened.act("preview.show")).state).toBe("stopped");
  expect((await tried.waitsOn("merge")).wait.message).not.toContain("preview");
});
