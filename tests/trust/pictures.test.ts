import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { addSite, page, pagesOf, restless, server, writes } from "../pictures/site.ts";
import { says } from "../support/agent.ts";
import { sharedFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

const auto = { merge_policy: "auto" };
const home = { "index.html": page("<h1>Tea</h1><p>A cup is $4.</p>") };
const dearer = { "index.html": page("<h1>Tea</h1><p>A cup is $5.</p>") };
const holdsOf = (job) => job.conditions.flatMap(({ hold }) => hold ?? []);
const previewSteps = async (card) => (await card.steps()).filter((name) => name.startsWith("preview"));

describe("before and after", () => {
  const factory = sharedFactory();
  const download = (file, token = factory.token()) =>
    fetch(`${factory.url}/api/v1/files/${file}`, { headers: { authorization: `Bearer ${token}` } });
  const noBoxOf = ({ id }) => eventually(() => !factory.boxes().some((box) => box.startsWith(id)));

  test("one changed character is seen, a restless page is not, and the reviewer gets what changed", async () => {
    const secret = "a-known-value-of-the-team";
    await factory.act("credential.set", { name: "SHOP_KEY", value: secret });
    const long = (word) =>
      page(`<div style="height: 4000px"></div><p>${word}</p><div style="height: 9000px"></div>`);
    const shop = await addSite(factory, {
      pages: ["/", "/restless", "/noisy", "/fresh", "/long", "/hidden"],
      before: {
        ...home,
        "restless.html": restless,
        "noisy.html": page("Hi"),
        "long.html": long("Tea"),
        "hidden.html": page("茶"),
      },
      after: {
        ...dearer,
        "noisy.html": page(
          `Hi<script>console.error("${secret.replaceAll("-", " ")}".replaceAll(" ", "-"), "is refused"); missing()</script>`,
        ),
        "fresh.html": page("New"),
        "long.html": long("Sea"),
        "hidden.html": page("水"),
      },
      manifest: { review_mode: "advisory" },
      agent: {
        review: `cp -r "$BEEVERFORGE_ATTACHMENTS"/pages-* "$DIR/seen"\n${says({ verdict: "approve", summary: "Fine", criteria: [{ passed: true, reason: "" }] })}`,
      },
    });
    const card = await shop.card();
    const job = await card.waitsOn("merge");
    const pages = await pagesOf(card);
    expect(Object.values(pages).map(({ state }) => state)).toEqual([
      "changed",
      "unchanged",
      "unchanged",
      "new",
      "changed",
      "changed",
    ]);
    expect(await card.act("card.pages")).toMatchObject({ commit: job.head, base: job.base });
    expect(pages["/restless"]).toMatchObject({ errors: [], notes: [] });
    expect(pages["/noisy"].errors).toEqual([
      expect.stringMatching(/^\S+ is refused$/),
      "Uncaught ReferenceError: missing is not defined",
    ]);
    expect(pages["/fresh"].screens.map(({ before }) => before)).toEqual([null, null]);
    expect(pages["/long"].screens.map(({ after }) => [after.width, after.height])).toEqual([
      [1280, 6000],
      [780, 12_000],
    ]);

    const [desktop, phone] = pages["/"].screens;
    expect([desktop.areas.length, phone.areas.length]).toEqual([1, 1]);
    expect(Math.max(desktop.areas[0].width, desktop.areas[0].height)).toBeLessThan(30);
    const served = await download(desktop.after.file);
    expect(served.headers.get("content-type")).toBe("image/png");
    const bytes = Buffer.from(await served.arrayBuffer());
    expect(PNG.sync.read(bytes)).toMatchObject({ width: 1280, height: 800 });

    const seen = join(shop.agent.dir, "seen");
    expect(readFileSync(join(seen, "page-1-desktop-after.png")).equals(bytes)).toBe(true);
    expect(readdirSync(seen).filter((name) => /^page-[23]|^page-4.*before/.test(name))).toEqual([]);
    const parts = ["before", "after"].map((side) =>
      PNG.sync.read(readFileSync(join(seen, `page-5-desktop-${side}.png`))),
    );
    expect([parts[0].height, parts[0].data.equals(parts[1].data)]).toEqual([1700, false]);
    const prompt = shop.agent.prompt("review");
    expect(prompt).toContain("New console error: Uncaught ReferenceError");
    expect(prompt).toMatch(/^\/, desktop: \S+before.png and \S+after.png$/m);
    expect(prompt + JSON.stringify(pages)).not.toContain(secret);

    const summary = "The change shows on 4 of 6 pages (/, /fresh, /long, /hidden). 2 new console errors.";
    expect(job.pullRequest.body).toContain(summary);
    expect((await factory.cli(["card", "show", shop.name, card.id])).stdout).toContain(summary);
    expect(holdsOf(job)).toEqual(["merge_policy is human"]);
    await noBoxOf(job);
  });

  test("a preview that exits holds an automatic merge, and a person may still merge", async () => {
    const after = { "server.cjs": 'console.log("No database"); process.exit(4)' };
    const card = await (await addSite(factory, { after, manifest: auto })).card();
    const job = await card.waitsOn("merge");
    expect(holdsOf(job)).toEqual(["the preview does not start: it exited with status 4"]);
    expect(job.pullRequest.body).toContain("The preview does not start");
    expect(await previewSteps(card)).toEqual(["preview: head"]);
    expect(await card.log()).toContain("No database");
    await card.answer("merge");
    await card.ends("done");
  });

  test.each([
    ["hangs", "setInterval(() => {}, 1000)", 0.02, "did not answer"],
    ["floods its log", 'setInterval(() => console.log("x".repeat(100_000)), 1)', 5, "printed over 10 MB"],
  ])("a preview that %s is ended and explained", async (_, program, timeout_minutes, words) => {
    const site = { after: { "server.cjs": program }, preview: { timeout_minutes }, manifest: auto };
    const job = await (await (await addSite(factory, site)).card()).waitsOn("merge");
    expect(holdsOf(job)).toEqual([expect.stringContaining(words)]);
    await noBoxOf(job);
  });

  test("a base that does not start is no fault of the change", async () => {
    const site = {
      pages: ["/"],
      before: { ...home, "server.cjs": "process.exit(1)" },
      after: { "server.cjs": server },
    };
    const card = await (await addSite(factory, { ...site, manifest: auto })).card();
    await card.ends("done");
    expect((await pagesOf(card))["/"]).toMatchObject({
      state: "uncompared",
      notes: [expect.stringContaining("on main the preview does not start: it exited with status 1")],
      screens: [{ before: null, after: { width: 1280 } }, { before: null }],
    });
  });

  test("a page that newly fails, or ends the server, holds an automatic merge", async () => {
    const site = {
      pages: ["/", "/old", "/fatal"],
      before: { ...home, "old.status": "500", "fatal.html": page("Hi") },
      after: { "index.status": "500", "fatal.exit": "" },
    };
    const card = await (await addSite(factory, { ...site, manifest: auto })).card();
    const job = await card.waitsOn("merge");
    expect(holdsOf(job)).toEqual([
      "the preview stopped: it exited with status 3",
      expect.stringContaining("broken: / now answers with status 500"),
    ]);
    expect((await pagesOf(card))["/old"].state).toBe("failing");
  });

  test("pictures follow the base's rules and the commit that merges", async () => {
    const shop = await addSite(factory, { before: home, after: dearer, manifest: { preview: undefined } });
    const card = await shop.card();
    const plain = await card.waitsOn("merge");
    expect([plain.previewCheck, await previewSteps(card)]).toEqual([null, []]);
    expect(plain.conditions.filter(({ name }) => name.includes("preview"))).toEqual([]);

    const base = shop.setManifest({ preview: { command: "node server.cjs", pages: ["/"] } });
    await card.answer("merge");
    await card.ends("done");
    const shown = await card.act("card.pages");
    expect(shown).toMatchObject({ base, pages: [{ state: "changed" }] });
    expect(shown.commit).toBe((await card.show()).job.atMerge.commit);
    expect(shown.commit).not.toBe(plain.head);
  });

  test("a preview that the base has dropped no longer runs", async () => {
    const shop = await addSite(factory, {});
    const card = await shop.card();
    expect((await card.waitsOn("merge")).previewCheck.summary).toBe("The preview starts.");
    shop.setManifest({});
    await card.answer("merge");
    expect((await card.ends("done")).previewCheck).toBeNull();
    expect(await previewSteps(card)).toEqual(["preview: head"]);
  });

  test("a new commit gets new pictures, and the earlier ones go", async () => {
    const agent = { adjust: writes({ "index.html": home["index.html"].trimEnd() }) };
    const card = await (await addSite(factory, { pages: ["/"], before: home, after: dearer, agent })).card();
    await card.waitsOn("merge");
    const { file } = (await pagesOf(card))["/"].screens[0].after;
    await card.answer("adjust", { note: "Keep the price." });
    expect((await card.waitsOn("merge")).previewCheck.summary).toBe("No change shows on 1 page.");
    expect((await download(file)).status).toBe(404);
  });

  test("killing the worker and the sandbox in mid-picture loses nothing", async () => {
    const shop = await addSite(factory, { pages: ["/", "/?again"], before: home, after: dearer });
    const card = await shop.card();
    await eventually(async () => (await card.log()).includes("Taking a picture"));
    await factory.kill("sandbox");
    await eventually(async () => (await card.log()).split("Taking a picture of /?again").length > 3);
    await factory.kill("worker");
    const job = await card.waitsOn("merge");
    expect(job.previewCheck).toMatchObject({
      problem: null,
      untaken: null,
      faults: [],
      changed: ["/", "/?again"],
    });
    await noBoxOf(job);
  });

  test("a takeover and a stop end a preview that is starting", async () => {
    const card = await (await addSite(factory, { preview: { command: "echo Starting; sleep 600" } })).card();
    const starts = (times) => eventually(async () => (await card.log()).split(/^Starting$/m).length > times);
    await starts(1);
    await card.act("card.take");
    const taken = await card.waitsOn("taken");
    expect(taken.previewCheck).toBeNull();
    await noBoxOf(taken);
    await card.answer("resume");
    await starts(2);
    await card.act("card.stop");
    await noBoxOf(await card.ends("stopped"));
  });
});
