import { randomBytes } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { startFactory } from "../support/factory.ts";
import { cardHandle } from "../support/project.ts";

async function started(options) {
  const factory = await startFactory(options);
  onTestFinished(factory.stop);
  return factory;
}

const linesOf = (file) => gunzipSync(readFileSync(file)).toString().trim().split("\n");

describe("a backup", () => {
  test("of a running factory lets another, with keys of its own, finish its waiting and answered jobs", async () => {
    const old = await started({ embedded: true });
    const secret = "dummy-value-for-the-agent";
    await old.act("credential.set", { name: "SHOP_KEY", value: secret });
    const agent = {
      implement: 'echo said so; touch "file-$$"',
      adjust: `[ "$SHOP_KEY" = ${secret} ] && touch had-the-key`,
    };
    const shop = await old.project({ agent, settings: { credentials: ["SHOP_KEY"] } });
    const cards = [await shop.card('A "title", (with) \\ and 🦫', "Line\n\ttab ''"), await shop.card()];
    const attachments = [{ name: "größe.bin", data: randomBytes(3 * 1024 * 1024).toString("base64") }];
    const kept = await shop.card("For later", "", false);
    await kept.act("card.say", { text: "See the dump", attachments });
    const thread = await kept.act("card.thread");
    const before = await Promise.all(cards.map((card) => card.waitsOn("merge").then(card.show)));
    const { token } = await old.act("token.create", {});
    process.kill(old.pid("worker"), "SIGSTOP");
    await cards[1].answer("merge");
    const file = join(old.dir, "factory.backup");
    expect((await old.cli(["backup", file, "--json"])).json()).toEqual({ projects: 1, cards: 3, jobs: 2 });
    process.kill(old.pid("worker"), "SIGKILL");
    await old.halt();
    expect(shop.repo.merges()).toEqual([]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(linesOf(file).join()).not.toMatch(new RegExp(`${secret}|PRIVATE KEY`));

    // Stopped, it gives the same rows.
    expect((await old.cli(["backup", `${file}.2`])).code).toBe(0);
    const facts = (it) => linesOf(it).filter((line) => line.startsWith('{"table":"facts"'));
    expect(facts(`${file}.2`)).toEqual(facts(file));

    const fresh = await started();
    expect((await fresh.cli(["restore", file])).stderr).toContain("A factory is running");
    await fresh.halt();
    expect((await fresh.cli(["restore", "-"], { input: readFileSync(file) })).stdout).toContain(
      "Projects: 1, cards: 3, jobs: 2.",
    );
    expect((await fresh.cli(["restore", file])).stderr).toContain("nothing was restored");
    const mixedUp = await fresh.cli(["backup", `${file}.3`], {
      env: { ...fresh.env, BEEVERFORGE_HOME: old.home },
    });
    expect(mixedUp.stderr).toContain("are not those of this database");
    await fresh.start();

    const [waiting, answered] = cards.map(({ id }) => cardHandle(fresh, shop.name, id));
    await answered.ends("done");
    const { title, body, job } = before[0];
    expect(await waiting.act("card.show", {}, token)).toMatchObject({
      title,
      body,
      job: { wait: job.wait, steps: job.steps },
    });
    expect(await waiting.log()).toContain("said so");
    await waiting.answer("adjust", { note: "Use the key" });
    await waiting.waitsOn("merge");
    await waiting.answer("merge");
    await waiting.ends("done");
    expect([shop.repo.merges().length, shop.repo.show("had-the-key")]).toEqual([2, ""]);
    expect((await fresh.act("card.create", { project: shop.name, title: "Next" })).id).toBe(4);

    const later = cardHandle(fresh, shop.name, kept.id);
    expect(await later.act("card.thread")).toEqual(thread);
    const { name, data } = await later.act("card.attachment", { id: thread.attachments[0].id });
    expect([name, data === attachments[0].data]).toEqual(["größe.bin", true]);
  });

  test("that is damaged or from a newer version is refused, and changes nothing", async () => {
    const factory = await started();
    await factory.halt();
    const file = join(factory.dir, "factory.backup");
    await factory.cli(["backup", file]);
    const [header, ...rest] = linesOf(file);
    const changed = (more) =>
      gzipSync(`${[JSON.stringify({ ...JSON.parse(header), ...more }), ...rest].join("\n")}\n`);
    const bad = [
      [readFileSync(file).subarray(0, -20), "not a whole backup"],
      [gzipSync(`${[header, ...rest.slice(0, -1)].join("\n")}\n`), "its end is missing"],
      ["some notes", "not a whole backup"],
      ["", "not a whole backup"],
      [changed({ migration: 9e12 }), "newer version"],
      [changed({ beeverforgeBackup: 2 }), "newer version"],
    ];
    const people = () => factory.sql`select xmin::text, * from people`;
    const before = await people();
    for (const [content, cause] of bad) {
      writeFileSync(`${file}.bad`, content);
      expect(await factory.cli(["restore", `${file}.bad`])).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(cause),
      });
    }
    expect((await factory.cli(["restore", "nowhere"])).stderr).toContain("no such file");
    expect((await factory.cli(["backup", "no/such/folder"])).stderr).toContain("was not written");
    expect(await people()).toEqual(before);
  });
});
